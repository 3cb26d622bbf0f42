package e2e

import (
	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/test/testenv"
)

// Short names for what nearly every test mentions.
type (
	Space      = testenv.Space
	Spec       = v1alpha1.PackageVariantSpec
	Files      = krm.Files
	data       = map[string]string
	lifecycles = []porch.Lifecycle
)

const (
	kptfileName = krm.KptfileName
	appFile     = testenv.AppFile
	contextFile = "package-context.yaml"
	// release1 is the revision that Space.Begin publishes.
	release1 = "bp.app.v1"
)
