package porchdouble

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	kptv1 "github.com/kptdev/kpt/pkg/api/kptfile/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// mirror is what a PackageRevision shows of its Kptfile.
type mirror struct {
	metadata   porch.PackageMetadata
	gates      []porch.ReadinessGate
	conditions []porch.Condition
	lock       porch.Lock
	images     []string
}

// decodeKptfile rejects unknown fields, as Porch does.
func decodeKptfile(text string) (*kptv1.KptFile, error) {
	// The kpt in go.mod is older than the one that writes this field.
	if strings.Contains(text, "renderStatus") {
		if node, err := yaml.Parse(text); err == nil && node.PipeE(yaml.Lookup("status"), yaml.Clear("renderStatus")) == nil {
			text = node.MustString()
		}
	}
	decoder := yaml.NewDecoder(strings.NewReader(text))
	decoder.KnownFields(true)
	kptfile := &kptv1.KptFile{}
	return kptfile, decoder.Decode(kptfile)
}

func mirrorOf(kptfile *kptv1.KptFile) mirror {
	m := mirror{metadata: porch.PackageMetadata{Labels: kptfile.Labels, Annotations: kptfile.Annotations}}
	if kptfile.Info != nil {
		for _, gate := range kptfile.Info.ReadinessGates {
			m.gates = append(m.gates, porch.ReadinessGate{ConditionType: gate.ConditionType})
		}
	}
	if kptfile.Status != nil {
		for _, c := range kptfile.Status.Conditions {
			m.conditions = append(m.conditions, porch.Condition{Type: c.Type, Status: string(c.Status), Reason: c.Reason, Message: c.Message})
		}
	}
	if lock := kptfile.UpstreamLock; lock != nil && lock.Git != nil {
		git := lock.Git
		m.lock = porch.Lock{Type: string(lock.Type), Git: &porch.GitLock{Repo: git.Repo, Directory: git.Directory, Ref: git.Ref, Commit: git.Commit}}
	}
	if kptfile.Pipeline != nil {
		for _, function := range slices.Concat(kptfile.Pipeline.Mutators, kptfile.Pipeline.Validators) {
			m.images = append(m.images, function.Image)
		}
	}
	return m
}

// kptfileEdit changes a Kptfile. Each leaves it alone when the client sent nothing for it.
type kptfileEdit func(*yaml.RNode) error

func editKptfile(files krm.Files, edits ...kptfileEdit) error {
	return rewrite(files, krm.KptfileName, func(documents []*yaml.RNode) ([]*yaml.RNode, error) {
		if len(documents) != 1 {
			return nil, fmt.Errorf("failed to parse Kptfile: it has %d documents", len(documents))
		}
		for _, edit := range edits {
			if err := edit(documents[0]); err != nil {
				return nil, err
			}
		}
		return documents, nil
	})
}

func mergeMetadata(sent *porch.PackageMetadata) kptfileEdit {
	return editMetadata(sent, func(stored, sent map[string]string) map[string]string {
		merged := maps.Collect(maps.All(stored))
		maps.Copy(merged, sent)
		return merged
	})
}

func replaceMetadata(sent *porch.PackageMetadata) kptfileEdit {
	return editMetadata(sent, func(stored, sent map[string]string) map[string]string {
		if sent == nil {
			return stored
		}
		return sent
	})
}

func editMetadata(sent *porch.PackageMetadata, combine func(stored, sent map[string]string) map[string]string) kptfileEdit {
	return func(kptfile *yaml.RNode) error {
		if sent == nil {
			return nil
		}
		if labels := combine(kptfile.GetLabels(), sent.Labels); !maps.Equal(labels, kptfile.GetLabels()) {
			if err := setField(kptfile, "metadata", "labels", labels); err != nil {
				return err
			}
		}
		if annotations := combine(kptfile.GetAnnotations(), sent.Annotations); !maps.Equal(annotations, kptfile.GetAnnotations()) {
			return setField(kptfile, "metadata", "annotations", annotations)
		}
		return nil
	}
}

func setGates(sent []porch.ReadinessGate) kptfileEdit {
	return func(kptfile *yaml.RNode) error {
		if sent == nil {
			return nil
		}
		var gates []kptv1.ReadinessGate
		for _, gate := range sent {
			if gate := (kptv1.ReadinessGate{ConditionType: gate.ConditionType}); !slices.Contains(gates, gate) {
				gates = append(gates, gate)
			}
		}
		return setField(kptfile, "info", "readinessGates", gates)
	}
}

func setConditions(sent []porch.Condition) kptfileEdit {
	return func(kptfile *yaml.RNode) error {
		if sent == nil {
			return nil
		}
		var conditions []kptv1.Condition
		for _, c := range sent {
			status := kptv1.ConditionStatus(c.Status)
			if status != kptv1.ConditionTrue && status != kptv1.ConditionFalse && status != kptv1.ConditionUnknown {
				return fmt.Errorf("unknown condition status: %s", c.Status)
			}
			conditions = append(conditions, kptv1.Condition{Type: c.Type, Status: status, Reason: c.Reason, Message: c.Message})
		}
		return setField(kptfile, "status", "conditions", conditions)
	}
}

// setField sets section.name to value, or removes it if value is an empty map or list.
func setField[T any](kptfile *yaml.RNode, section, name string, value T) error {
	node := &yaml.Node{}
	if err := node.Encode(value); err != nil {
		return err
	}
	if len(node.Content) == 0 {
		return kptfile.PipeE(yaml.Lookup(section), yaml.Clear(name))
	}
	return kptfile.PipeE(yaml.LookupCreate(yaml.MappingNode, section), yaml.SetField(name, yaml.NewRNode(node)))
}
