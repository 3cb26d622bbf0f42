package builtin

import (
	"slices"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"
)

// kustomize keeps its own lists of these fields in an internal package.

var (
	anyKind       = resid.Gvk{}
	service       = resid.Gvk{Version: "v1", Kind: "Service"}
	controller    = resid.Gvk{Version: "v1", Kind: "ReplicationController"}
	deployment    = resid.Gvk{Kind: "Deployment"}
	replicaSet    = resid.Gvk{Kind: "ReplicaSet"}
	daemonSet     = resid.Gvk{Kind: "DaemonSet"}
	statefulSet   = resid.Gvk{Group: "apps", Kind: "StatefulSet"}
	job           = resid.Gvk{Group: "batch", Kind: "Job"}
	cronJob       = resid.Gvk{Group: "batch", Kind: "CronJob"}
	budget        = resid.Gvk{Group: "policy", Kind: "PodDisruptionBudget"}
	networkPolicy = resid.Gvk{Group: "networking.k8s.io", Kind: "NetworkPolicy"}
)

const spreadSelector = "template/spec/topologySpreadConstraints/labelSelector/matchLabels"

// labelFields are created where they are missing.
var labelFields = slices.Concat(
	metadataFields("labels"),
	created("spec/volumeClaimTemplates[]/metadata/labels", statefulSet),
	created("spec/selector", service, controller),
	created("spec/selector/matchLabels", deployment, replicaSet, daemonSet, statefulSet),
)

var optionalSelectors = slices.Concat(
	existing("spec/selector/matchLabels", job, budget),
	existing("spec/jobTemplate/spec/selector/matchLabels", cronJob),
	existing("spec/podSelector/matchLabels", networkPolicy),
	existing("spec/ingress/from/podSelector/matchLabels", networkPolicy),
	existing("spec/egress/to/podSelector/matchLabels", networkPolicy),
)

var schedulingSelectorsV1 = func() types.FsSlice {
	kinds := []resid.Gvk{{Group: "apps", Kind: "Deployment"}, statefulSet}
	fields := existing("spec/"+spreadSelector, kinds...)
	for _, affinity := range []string{"podAffinity", "podAntiAffinity"} {
		for _, term := range []string{"preferredDuringSchedulingIgnoredDuringExecution/podAffinityTerm", "requiredDuringSchedulingIgnoredDuringExecution"} {
			fields = append(fields, existing("spec/template/spec/affinity/"+affinity+"/"+term+"/labelSelector/matchLabels", kinds...)...)
		}
	}
	return fields
}()

var schedulingSelectorsV2 = slices.Concat(
	existing("spec/"+spreadSelector, controller, deployment, replicaSet, daemonSet, statefulSet, job),
	existing("spec/jobTemplate/spec/"+spreadSelector, cronJob),
)

// metadataFields returns the labels or annotations of a resource and of its templates.
func metadataFields(name string) types.FsSlice {
	return slices.Concat(
		created("metadata/"+name, anyKind),
		created("spec/template/metadata/"+name, controller, deployment, replicaSet, daemonSet, statefulSet, job),
		created("spec/jobTemplate/metadata/"+name, cronJob),
		created("spec/jobTemplate/spec/template/metadata/"+name, cronJob),
	)
}

func existing(path string, kinds ...resid.Gvk) types.FsSlice {
	fields := make(types.FsSlice, len(kinds))
	for i, kind := range kinds {
		fields[i] = types.FieldSpec{Gvk: kind, Path: path}
	}
	return fields
}

func created(path string, kinds ...resid.Gvk) types.FsSlice {
	fields := existing(path, kinds...)
	for i := range fields {
		fields[i].CreateIfNotPresent = true
	}
	return fields
}
