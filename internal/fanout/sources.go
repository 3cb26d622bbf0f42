package fanout

import (
	"cmp"
	"maps"
	"slices"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
)

// maxSharedSources bounds what a release remembers for new targets. One that reads another source gets its present data.
const maxSharedSources = 200

// pinner works out which data of its sources each child should have. The kind of an injected object is
// in the package, which a set does not read, so it goes by what the children report having read.
type pinner struct {
	read func(v1alpha1.ObjectReference) (digest string, err error)
	// known are the objects that any child reads, by name.
	known map[string][]v1alpha1.ObjectReference
}

func newPinner(children []*v1alpha1.PackageVariant, read func(v1alpha1.ObjectReference) (string, error)) pinner {
	p := pinner{read, map[string][]v1alpha1.ObjectReference{}}
	for _, variant := range children {
		for _, source := range variant.Spec.Release.PinnedSources() {
			p.learn(source.ObjectReference)
		}
		for _, ref := range variant.Status.Sources {
			p.learn(ref)
		}
	}
	return p
}

func (p pinner) learn(ref v1alpha1.ObjectReference) {
	if !slices.Contains(p.known[ref.Name], ref) {
		p.known[ref.Name] = append(p.known[ref.Name], ref)
	}
}

func configMap(name string) v1alpha1.ObjectReference {
	return v1alpha1.ObjectReference{APIVersion: "v1", Kind: configMapKind.Kind, Name: name}
}

// refsOf returns the objects that a spec may read. An injector that no child has used yet is taken to name a ConfigMap.
func (p pinner) refsOf(spec v1alpha1.PackageVariantSpec) (refs []v1alpha1.ObjectReference) {
	add := func(key *v1alpha1.ConfigMapKeyReference) {
		if key != nil {
			refs = append(refs, configMap(key.Name))
		}
	}
	for _, resource := range spec.Resources {
		add(resource.ConfigMapRef)
	}
	for _, layer := range spec.NamespaceLabels {
		add(layer.ConfigMapRef)
	}
	for _, patch := range spec.Patches {
		add(patch.ConfigMapRef)
	}
	for _, injector := range spec.Injectors {
		candidates := p.known[injector.Name]
		if len(candidates) == 0 {
			candidates = append(candidates, configMap(injector.Name))
		}
		for _, ref := range candidates {
			if injector.Kind == nil || *injector.Kind == ref.Kind {
				refs = append(refs, ref)
			}
		}
	}
	slices.SortFunc(refs, compareRefs)
	return slices.Compact(refs)
}

func compareRefs(a, b v1alpha1.ObjectReference) int {
	return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.APIVersion, b.APIVersion))
}

// pins returns the sources of a spec with the data that kept has for them, or else with their present data. A source
// that cannot be read stays as the child has it. A child that has yet to publish may wait for an absent one, which is not pinned.
func (p pinner) pins(spec v1alpha1.PackageVariantSpec, existing *v1alpha1.PackageVariant, kept *v1alpha1.ReleaseOrder) (pins []v1alpha1.PinnedSource) {
	if p.read == nil {
		return nil
	}
	existing = cmp.Or(existing, &v1alpha1.PackageVariant{})
	for _, ref := range p.refsOf(spec) {
		digest, found := kept.Pinned(ref)
		had, pinned := existing.Spec.Release.Pinned(ref)
		if !found {
			var err error
			if digest, err = p.read(ref); err != nil {
				digest, found = had, pinned
			} else {
				found = digest != "" || pinned || existing.Status.Published != nil && slices.Contains(existing.Status.Sources, ref)
			}
		}
		if found {
			pins = append(pins, v1alpha1.PinnedSource{ObjectReference: ref, Digest: digest})
		}
	}
	return pins
}

// unchanged reports whether sources still have the data that they are pinned to, as far as they can be read.
func (p pinner) unchanged(pins []v1alpha1.PinnedSource) bool {
	return p.read == nil || !slices.ContainsFunc(pins, func(pin v1alpha1.PinnedSource) bool {
		digest, err := p.read(pin.ObjectReference)
		return err == nil && digest != pin.Digest
	})
}

// hasData reports whether an order pins no source to other data. A source that it does not pin yet is no change.
func hasData(order *v1alpha1.ReleaseOrder, wanted []v1alpha1.PinnedSource) bool {
	return !slices.ContainsFunc(wanted, func(pin v1alpha1.PinnedSource) bool {
		digest, pinned := order.Pinned(pin.ObjectReference)
		return pinned && digest != pin.Digest
	})
}

// sharedSources returns the sources that the members should have, those that most of them read first.
// Then come those that the release had and that nobody reads now, since their targets may come back.
func sharedSources(members []*member, had []v1alpha1.PinnedSource) []v1alpha1.PinnedSource {
	readers, isRead := map[v1alpha1.PinnedSource]int{}, map[v1alpha1.ObjectReference]bool{}
	for _, m := range members {
		for _, pin := range m.wanted.Release.PinnedSources() {
			readers[pin]++
			isRead[pin.ObjectReference] = true
		}
	}
	for _, pin := range had {
		if !isRead[pin.ObjectReference] {
			readers[pin] = 0
		}
	}
	shared := slices.SortedFunc(maps.Keys(readers), func(a, b v1alpha1.PinnedSource) int {
		return cmp.Or(cmp.Compare(readers[b], readers[a]), compareRefs(a.ObjectReference, b.ObjectReference), cmp.Compare(a.Digest, b.Digest))
	})
	return shared[:min(len(shared), maxSharedSources)]
}
