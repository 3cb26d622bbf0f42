package merge

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// oneOf is a group of a map's fields that do not go together freely.
type oneOf struct {
	// members exclude each other, unless there is a selector.
	members []string
	// selector, if set, is the field that must have one of values for any of members to be there.
	// The value "" stands for its absence.
	selector string
	values   []string
}

func exclusive(members ...string) oneOf { return oneOf{members: members} }

// onlyWith says that members need the selector to have one of the values.
func onlyWith(selector string, values []string, members ...string) oneOf {
	return oneOf{members: members, selector: selector, values: values}
}

// anyFieldOf takes the members from one of Kubernetes' types, so that they follow its releases.
func anyFieldOf[T any]() oneOf {
	var members []string
	for field := range reflect.TypeFor[T]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		members = append(members, name)
	}
	return exclusive(members...)
}

// oneOfsAnywhere are those of a pipeline's function, and of whatever is modelled on an environment variable.
var oneOfsAnywhere = []oneOf{exclusive("configMap", "configPath", "configRef"), exclusive("image", "exec"), exclusive("value", "valueFrom")}

// knownOneOfs are the one-ofs of Kubernetes' own maps. They go by the name of the field that holds the
// map or its list, so they also apply to a pod template in a custom resource. A resource's own
// spec goes by "group|Kind". Kubernetes' schemas mark only a few of them; the rest is in its validation.
var knownOneOfs = sync.OnceValue(func() map[string][]oneOf {
	probe, hook := []oneOf{anyFieldOf[corev1.ProbeHandler]()}, []oneOf{anyFieldOf[corev1.LifecycleHandler]()}
	rollout := onlyWith("type", []string{"RollingUpdate", ""}, "rollingUpdate")
	profile := []oneOf{onlyWith("type", []string{"Localhost"}, "localhostProfile")}
	backend := []oneOf{exclusive("service", "resource")}
	return map[string][]oneOf{
		"appArmorProfile":  profile,
		"backend":          backend,
		"clientConfig":     {exclusive("url", "service")},
		"conversion":       {onlyWith("strategy", []string{"Webhook"}, "webhook")},
		"defaultBackend":   backend,
		"limitResponse":    {onlyWith("type", []string{"Queue"}, "queuing")},
		"livenessProbe":    probe,
		"paramRef":         {exclusive("name", "selector")},
		"port":             {exclusive("name", "number")},
		"postStart":        hook,
		"preStop":          hook,
		"readinessProbe":   probe,
		"requests":         {exclusive("exactly", "firstAvailable")},
		"resourceClaims":   {exclusive("resourceClaimName", "resourceClaimTemplateName")},
		"schedulingPolicy": {exclusive("basic", "gang")},
		"seccompProfile":   profile,
		"startupProbe":     probe,
		"strategy":         {rollout},
		"updateStrategy":   {rollout},
		"valueFrom":        {anyFieldOf[corev1.EnvVarSource]()},
		"volumeMounts":     {exclusive("subPath", "subPathExpr")},
		"volumes":          {anyFieldOf[corev1.VolumeSource]()},

		"|PersistentVolume": {anyFieldOf[corev1.PersistentVolumeSource]()},
		"|Service": {
			onlyWith("type", []string{"LoadBalancer"}, "allocateLoadBalancerNodePorts", "healthCheckNodePort", "loadBalancerClass", "loadBalancerSourceRanges"),
			onlyWith("type", []string{"ClusterIP", "NodePort", "LoadBalancer", ""}, "clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy"),
			onlyWith("sessionAffinity", []string{"ClientIP"}, "sessionAffinityConfig"),
		},
		"flowcontrol.apiserver.k8s.io|PriorityLevelConfiguration": {onlyWith("type", []string{"Limited"}, "limited"), onlyWith("type", []string{"Exempt"}, "exempt")},
		"policy|PodDisruptionBudget":                              {exclusive("minAvailable", "maxUnavailable")},
		"resource.k8s.io|ResourceSlice":                           {exclusive("nodeName", "nodeSelector", "allNodes", "perDeviceNodeSelection")},
	}
})

func (m *valueMerger) oneOfs(path Path) []oneOf {
	if m.isOpenMap(path) {
		return nil
	}
	holder := path.Last()
	switch {
	case len(path) == 1 && holder == "spec":
		holder = m.local.GroupKind()
	case len(path) > 1 && strings.HasPrefix(holder, "["):
		holder = path[len(path)-2]
	}
	return slices.Concat(knownOneOfs()[holder], oneOfsAnywhere)
}

func (o oneOf) fields() []string {
	if o.selector == "" {
		return o.members
	}
	return append([]string{o.selector}, o.members...)
}

func (o oneOf) brokenBy(n *yaml.Node) bool {
	present := 0
	for _, name := range o.members {
		if !yamlnode.IsNull(yamlnode.Lookup(n, name)) {
			present++
		}
	}
	if o.selector == "" {
		return present > 1
	}
	return present > 0 && !slices.Contains(o.values, yamlnode.Text(n, o.selector))
}

// withOnly returns a map with only the named fields of n.
func withOnly(n *yaml.Node, names []string) *yaml.Node {
	only := &yaml.Node{Kind: yaml.MappingNode, Tag: yaml.NodeTagMap}
	for _, f := range fieldsOf(n) {
		if slices.Contains(names, f.key.Value) {
			only.Content = append(only.Content, f.key, f.value)
		}
	}
	return only
}

// pickFields merges a map only as deep as it takes to tell which fields it will have.
func (m *valueMerger) pickFields(path Path, v nodes) *yaml.Node {
	picked := &yaml.Node{Kind: yaml.MappingNode}
	for _, r := range fieldTable(v).rows {
		name := cmp.Or(r.Local.key, r.Upstream.key, r.Base.key).Value
		yamlnode.Put(picked, m.pick(path.with(name), nodes{r.Base.value, r.Upstream.value, r.Local.value}), name)
	}
	return picked
}

// disputedFields returns the fields of each one-of that both sides respect and a merge by fields would
// break. It tries both winners, because a conflict may later be settled the other way.
func (m *valueMerger) disputedFields(path Path, v nodes) []string {
	var disputed []string
	oneOfs := m.oneOfs(path)
	for _, o := range oneOfs {
		// A one-of can be broken only by a member, and most maps have none.
		if !slices.ContainsFunc(o.members, func(name string) bool {
			return yamlnode.Key(v.Upstream, name) != nil || yamlnode.Key(v.Local, name) != nil
		}) {
			continue
		}
		names := o.fields()
		part := nodes{withOnly(v.Base, names), withOnly(v.Upstream, names), withOnly(v.Local, names)}
		if m.same(path, part.Base, part.Upstream) || m.same(path, part.Base, part.Local) || o.brokenBy(v.Upstream) || o.brokenBy(v.Local) {
			continue
		}
		if o.brokenBy(m.trial(false).pickFields(path, part)) || o.brokenBy(m.trial(true).pickFields(path, part)) {
			disputed = append(disputed, names...)
		}
	}
	// The winner's selector brings along all that depends on it.
	for _, o := range oneOfs {
		if o.selector != "" && slices.Contains(disputed, o.selector) {
			disputed = append(disputed, o.members...)
		}
	}
	return disputed
}
