package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics/server"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
	"github.com/pkgvar/pkgvar/controllers/variant"
	"github.com/pkgvar/pkgvar/controllers/variantset"
	"github.com/pkgvar/pkgvar/internal/controller/crdguard"
	"github.com/pkgvar/pkgvar/internal/controller/metrics"
	"github.com/pkgvar/pkgvar/internal/controller/objects"
	"github.com/pkgvar/pkgvar/internal/porch"
)

const (
	// shutdownTimeout lets a slow create finish within the Pod's grace period. Cut short, it loses its owner.
	shutdownTimeout = 55 * time.Second
)

// Run runs the controllers until ctx ends. Porch need not be up.
func Run(ctx context.Context, config *rest.Config, o Options) error {
	if err := o.validate(); err != nil {
		return err
	}
	mgr, err := newManager(config, o)
	if err != nil {
		return fmt.Errorf("connecting to the cluster: %w", err)
	}
	if err := addControllers(ctx, mgr, o); err != nil {
		return err
	}
	if err := errors.Join(mgr.AddHealthzCheck("ping", healthz.Ping), mgr.AddReadyzCheck("ping", healthz.Ping)); err != nil {
		return err
	}
	return mgr.Start(ctx)
}

func newManager(config *rest.Config, o Options) (manager.Manager, error) {
	scheme := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(corev1.AddToScheme, v1alpha1.AddToScheme, v1alpha2.AddToScheme, porchapi.AddToScheme)
	if err := builder.AddToScheme(scheme); err != nil {
		return nil, err
	}
	caching := cache.Options{DefaultTransform: cache.TransformStripManagedFields()}
	for _, namespace := range o.Namespaces {
		if caching.DefaultNamespaces == nil {
			caching.DefaultNamespaces = map[string]cache.Config{}
		}
		caching.DefaultNamespaces[namespace] = cache.Config{}
	}
	return manager.New(config, manager.Options{
		Scheme:                        scheme,
		Cache:                         caching,
		Metrics:                       server.Options{BindAddress: o.MetricsAddress},
		HealthProbeBindAddress:        o.ProbeAddress,
		LeaderElection:                o.LeaderElect,
		LeaderElectionID:              "pkgvar-controller",
		LeaderElectionNamespace:       o.LeaderElectionNamespace,
		LeaderElectionReleaseOnCancel: true,
		GracefulShutdownTimeout:       new(shutdownTimeout),
	})
}

func addControllers(ctx context.Context, mgr manager.Manager, o Options) error {
	counted := rest.CopyConfig(mgr.GetConfig())
	counted.Wrap(metrics.CountPorchRequests)
	store, err := porch.Connect(counted)
	if err != nil {
		return err
	}
	reader, err := objects.NewReader(mgr, objects.Options{Namespaces: o.Namespaces, CheckNamespaces: o.CheckNamespaces, ClusterScopedKinds: o.ClusterScopedKinds})
	if err != nil {
		return err
	}
	guard, err := crdguard.New(mgr.GetConfig())
	if err != nil {
		return err
	}
	follow := manager.RunnableFunc(func(ctx context.Context) error {
		store.Cache.Run(log.IntoContext(ctx, log.Log), o.Namespaces, o.ResyncPeriod)
		return nil
	})
	return errors.Join(
		mgr.Add(guard),
		mgr.Add(follow),
		mgr.Add(metrics.CollectSets(mgr.GetCache())),
		variant.Setup(ctx, mgr, variant.Options{Store: store, Objects: reader, Guard: guard, AllowPublish: o.AllowPublish, Workers: o.Workers}),
		variantset.Setup(mgr, variantset.Options{Objects: reader, Revisions: store.Cache, ReadUpstream: store.LockedFiles, Guard: guard}),
	)
}
