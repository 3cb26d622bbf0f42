package main

import (
	"errors"
	"flag"
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
)

// Options are the controller's flags.
type Options struct {
	MetricsAddress          string
	ProbeAddress            string
	LeaderElect             bool
	LeaderElectionNamespace string
	Namespaces              []string
	CheckNamespaces         []string
	ClusterScopedKinds      []schema.GroupKind
	AllowPublish            bool
	Workers                 int
	ResyncPeriod            time.Duration
}

// BindFlags registers a flag for each option.
func (o *Options) BindFlags(flags *flag.FlagSet) {
	flags.StringVar(&o.MetricsAddress, "metrics-bind-address", ":8080", "Address of the Prometheus metrics; 0 turns them off.")
	flags.StringVar(&o.ProbeAddress, "health-probe-bind-address", ":8081", "Address of /healthz and /readyz; 0 turns them off.")
	flags.BoolVar(&o.LeaderElect, "leader-elect", false, "Work only while holding a Lease, so that several replicas can run.")
	flags.StringVar(&o.LeaderElectionNamespace, "leader-election-namespace", "", "Namespace of the Lease; the pod's own by default.")
	flags.BoolVar(&o.AllowPublish, "allow-publish", false, "Let variants with approvalPolicy: publish approve their own revisions.")
	flags.IntVar(&o.Workers, "workers", 32, "The most repositories that are written at once; above 8, only while Porch answers quickly.")
	flags.DurationVar(&o.ResyncPeriod, "resync-period", 5*time.Minute, "How often all revisions are listed, for changes that Porch's watch leaves out.")
	flags.Func("namespaces", "Comma-separated namespaces to work in; all by default.", each(addNamespaceTo(&o.Namespaces)))
	flags.Func("check-namespaces", "Comma-separated namespaces whose objects the rollout checks of any set may read, such as argocd.", each(addNamespaceTo(&o.CheckNamespaces)))
	flags.Func("cluster-scoped-kinds", "Comma-separated cluster-scoped kinds that may be injected, selected or checked, as Kind or Kind.group.", each(o.addKind))
}

func each(add func(string) error) func(string) error {
	return func(list string) error {
		for item := range strings.SplitSeq(list, ",") {
			if item = strings.TrimSpace(item); item == "" {
				continue
			}
			if err := add(item); err != nil {
				return err
			}
		}
		return nil
	}
}

func addNamespaceTo(names *[]string) func(string) error {
	return func(name string) error {
		if problems := validation.IsDNS1123Label(name); len(problems) > 0 {
			return fmt.Errorf("%q is not a namespace: %s", name, problems[0])
		}
		*names = append(*names, name)
		return nil
	}
}

func (o *Options) addKind(text string) error {
	kind := schema.ParseGroupKind(text)
	if kind.Kind == "" || strings.Contains(text, "/") || kind.Kind == strings.ToLower(kind.Kind) {
		return fmt.Errorf("%q is not Kind or Kind.group, such as StorageClass.storage.k8s.io", text)
	}
	o.ClusterScopedKinds = append(o.ClusterScopedKinds, kind)
	return nil
}

func (o *Options) validate() error {
	if o.Workers < 1 {
		return errors.New("--workers must be at least 1")
	}
	if o.ResyncPeriod <= 0 {
		return errors.New("--resync-period must be more than 0")
	}
	return nil
}
