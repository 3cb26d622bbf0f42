// Command pkgvar-controller runs the PackageVariant and PackageVariantSet controllers.
package main

import (
	"flag"
	"fmt"
	"os"

	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client/config"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"
)

func main() {
	var options Options
	var logging zap.Options
	options.BindFlags(flag.CommandLine)
	logging.BindFlags(flag.CommandLine)
	flag.Parse()
	if flag.NArg() > 0 {
		fmt.Fprintf(os.Stderr, "unexpected argument %q\n", flag.Arg(0))
		os.Exit(2)
	}
	log.SetLogger(zap.New(zap.UseFlagOptions(&logging)))
	klog.SetLogger(log.Log)

	cluster, err := config.GetConfig()
	if err == nil {
		err = Run(signals.SetupSignalHandler(), cluster, options)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "pkgvar-controller:", err)
		os.Exit(1)
	}
}
