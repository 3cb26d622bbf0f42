package mutate

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/Masterminds/semver/v3"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
)

// Validate returns every mistake in a variant that shows without its package or sources.
func Validate(variant *v1alpha1.PackageVariant) field.ErrorList {
	spec, at := &variant.Spec, field.NewPath("spec")
	return slices.Concat(
		validateName(field.NewPath("metadata", "name"), variant.Name, validation.IsDNS1123Subdomain),
		validateUpstream(at.Child("upstream"), spec.Upstream),
		validateDownstream(at.Child("downstream"), spec.Downstream, spec.Upstream),
		validateEnum(at.Child("adoptionPolicy"), spec.AdoptionPolicy, v1alpha1.AdoptNone, v1alpha1.AdoptExisting),
		validateEnum(at.Child("deletionPolicy"), spec.DeletionPolicy, v1alpha1.DeletionDelete, v1alpha1.DeletionOrphan),
		validateEnum(at.Child("approvalPolicy"), spec.ApprovalPolicy, v1alpha1.ApprovalManual, v1alpha1.ApprovalPropose, v1alpha1.ApprovalPublish),
		validateEnum(at.Child("kustomizationPolicy"), spec.KustomizationPolicy, v1alpha1.KustomizationUpdate, v1alpha1.KustomizationGenerate),
		validateUpgrade(at.Child("upgrade"), spec.Upgrade),
		validateRevisionMetadata(at, spec),
		validateGates(at.Child("readinessGates"), spec.ReadinessGates),
		validateContext(at.Child("packageContext"), spec.PackageContext),
		validatePipeline(at.Child("pipeline"), spec.Pipeline),
		validateInjectors(at.Child("injectors"), spec.Injectors),
		validateResources(at.Child("resources"), spec.Resources),
		validateLayers(at.Child("namespaceLabels"), spec.NamespaceLabels),
		validatePatches(at.Child("patches"), spec.Patches),
		validateImages(at.Child("images"), spec.Images),
	)
}

func validateUpstream(at *field.Path, upstream *v1alpha1.Upstream) field.ErrorList {
	if upstream == nil {
		return field.ErrorList{field.Required(at, "name the package to derive from")}
	}
	errs := slices.Concat(
		validateName(at.Child("repo"), upstream.Repo, validation.IsDNS1123Subdomain),
		// An upstream may have been pushed with git, under a name that Porch would not create.
		validatePackagePath(at.Child("package"), upstream.Package, isFolderName),
	)
	if upstream.Commit != "" {
		return append(errs, validateCommit(at.Child("commit"), upstream)...)
	}
	if upstream.Track == "" {
		if upstream.WorkspaceName == "" {
			errs = append(errs, validateRevision(at.Child("revision"), upstream.Revision)...)
		}
		return errs
	}
	if upstream.Revision != nil || upstream.WorkspaceName != "" {
		errs = append(errs, field.Forbidden(at.Child("track"), "cannot be combined with revision or workspaceName"))
	}
	if upstream.Track != v1alpha1.TrackLatest && upstream.Track != v1alpha1.TrackHead {
		if _, err := semver.NewConstraint(upstream.Track); err != nil {
			errs = append(errs, field.Invalid(at.Child("track"), upstream.Track, `must be "latest", "head" or a semver range such as "^1.2"`))
		}
	}
	return errs
}

func validateCommit(at *field.Path, upstream *v1alpha1.Upstream) (errs field.ErrorList) {
	if upstream.Revision != nil || upstream.WorkspaceName != "" || upstream.Track != "" {
		errs = append(errs, field.Forbidden(at, "cannot be combined with revision, workspaceName or track"))
	}
	if len(upstream.Commit) != 40 || strings.Trim(upstream.Commit, "0123456789abcdef") != "" {
		errs = append(errs, field.Invalid(at, upstream.Commit, "must be all 40 digits of a commit, as git rev-parse prints them"))
	}
	return errs
}

func validateRevision(at *field.Path, revision *v1alpha1.Revision) field.ErrorList {
	if number, ok := revision.Number(); ok && number < -1 {
		return field.ErrorList{field.Invalid(at, number, "must be a published revision's number, or -1 for the branch head")}
	}
	return nil
}

func validateDownstream(at *field.Path, downstream *v1alpha1.Downstream, upstream *v1alpha1.Upstream) field.ErrorList {
	if downstream == nil {
		return field.ErrorList{field.Required(at, "name the package to write")}
	}
	errs := slices.Concat(
		validateName(at.Child("repo"), downstream.Repo, validation.IsDNS1123Label),
		validatePackagePath(at.Child("package"), downstream.Package, validation.IsDNS1123Label),
	)
	if len(errs) == 0 && upstream != nil && upstream.Repo == downstream.Repo && upstream.Package == downstream.Package {
		errs = append(errs, field.Forbidden(at, "is the same package as spec.upstream"))
	}
	return errs
}

func validatePackagePath(at *field.Path, path string, checkSegment func(string) []string) field.ErrorList {
	return validateName(at, path, func(string) []string {
		for segment := range strings.SplitSeq(path, "/") {
			if problems := checkSegment(segment); len(problems) > 0 {
				return []string{fmt.Sprintf("path segment %q: %s", segment, strings.Join(problems, "; "))}
			}
		}
		return nil
	})
}

func isFolderName(name string) []string {
	if name == "" || name == "." || name == ".." || strings.EqualFold(name, ".git") ||
		strings.ContainsFunc(name, func(c rune) bool { return c == '\\' || unicode.IsControl(c) }) {
		return []string{"must be the name of a folder inside the repository"}
	}
	return nil
}

func validateUpgrade(at *field.Path, upgrade *v1alpha1.Upgrade) field.ErrorList {
	if upgrade == nil {
		return nil
	}
	return slices.Concat(
		validateEnum(at.Child("strategy"), upgrade.Strategy, v1alpha1.ResourceMerge, v1alpha1.FastForward, v1alpha1.ForceDeleteReplace, v1alpha1.CopyMerge),
		validateEnum(at.Child("onConflict"), upgrade.OnConflict, v1alpha1.ConflictReview, v1alpha1.ConflictUpstream, v1alpha1.ConflictLocal),
		validateRevision(at.Child("base"), upgrade.Base),
	)
}

func validateRevisionMetadata(at *field.Path, spec *v1alpha1.PackageVariantSpec) field.ErrorList {
	errs := slices.Concat(
		metavalidation.ValidateLabels(spec.Labels, at.Child("labels")),
		apivalidation.ValidateAnnotations(spec.Annotations, at.Child("annotations")),
	)
	if _, ok := spec.Labels[porch.LatestLabel]; ok {
		errs = append(errs, field.Forbidden(at.Child("labels").Key(porch.LatestLabel), "Porch sets this label itself"))
	}
	// The library walks maps, and a message that changes between passes would rewrite the status.
	slices.SortFunc(errs, func(a, b *field.Error) int { return strings.Compare(a.Error(), b.Error()) })
	return errs
}

// validateName checks a required string.
func validateName(at *field.Path, name string, check func(string) []string) field.ErrorList {
	if name == "" {
		return field.ErrorList{field.Required(at, "")}
	}
	if problems := check(name); len(problems) > 0 {
		return field.ErrorList{field.Invalid(at, name, strings.Join(problems, "; "))}
	}
	return nil
}

// validateEnum checks an optional string.
func validateEnum[T ~string](at *field.Path, value T, allowed ...T) field.ErrorList {
	if value == "" || slices.Contains(allowed, value) {
		return nil
	}
	return field.ErrorList{field.NotSupported(at, string(value), allowed)}
}

func validateGates(at *field.Path, gates []v1alpha1.ReadinessGate) (errs field.ErrorList) {
	for i, gate := range gates {
		at, name := at.Index(i).Child("conditionType"), gate.ConditionType
		switch {
		case name == "":
			errs = append(errs, field.Required(at, ""))
		case strings.ContainsFunc(name, func(c rune) bool { return unicode.IsSpace(c) || unicode.IsControl(c) }):
			errs = append(errs, field.Invalid(at, name, "must be one word"))
		case name == v1alpha1.PendingGate, name == v1alpha1.MergeConflictGate, strings.HasPrefix(name, kpt.InjectionCondition):
			errs = append(errs, field.Invalid(at, name, "pkgvar sets this condition itself"))
		case slices.Contains(gates[:i], gate):
			errs = append(errs, field.Duplicate(at, name))
		}
	}
	return errs
}
