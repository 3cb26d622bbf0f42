package mutate_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/kustomize/kyaml/kio"
	k8syaml "sigs.k8s.io/yaml"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/testfiles"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/mutate"
)

func corpus(t *testing.T, folder string) string {
	t.Helper()
	dir := os.Getenv("CORPUS_DIR")
	if dir == "" {
		t.Skip("set CORPUS_DIR to test against the corpus of public packages")
	}
	return filepath.Join(dir, folder)
}

// trueReasons are the mistakes that the corpus's variants were published with.
var trueReasons = map[string]*regexp.Regexp{
	"an empty spec":                 regexp.MustCompile(`^\[spec.upstream: Required value.*, spec.downstream: Required value`),
	"no downstream package":         regexp.MustCompile(`^spec.downstream.package: Required value$`),
	"an e-mail address as a label":  regexp.MustCompile(`^spec.labels: Invalid value: "[^"]*@`),
	"injectors that are not a list": regexp.MustCompile(`cannot unmarshal object into .*spec.injectors`),
}

func TestCorpusVariantsAreAcceptedOrRefusedForATrueReason(t *testing.T) {
	counts := map[string]int{}
	for path, text := range testfiles.Read(t, corpus(t, "variants")) {
		documents, err := kio.FromBytes([]byte(text))
		if err != nil {
			counts[reasonFor(t, path, err)]++
		}
		for _, document := range documents {
			if document.GetKind() != "PackageVariant" {
				continue
			}
			var pv v1alpha1.PackageVariant
			if err = k8syaml.UnmarshalStrict([]byte(document.MustString()), &pv); err == nil {
				err = mutate.Validate(&pv).ToAggregate()
			}
			if err != nil {
				counts[reasonFor(t, path, err)]++
				continue
			}
			counts["accepted"]++
			apply(t, withConfigFiles(tenResources(), pv.Spec.Pipeline), &pv)
		}
	}
	t.Log(counts)
	assert.Positive(t, counts["accepted"])
}

func reasonFor(t *testing.T, path string, err error) string {
	t.Helper()
	for reason, pattern := range trueReasons {
		if pattern.MatchString(err.Error()) {
			return reason
		}
	}
	t.Errorf("%s is refused for a new reason: %v", path, err)
	return "unexplained"
}

func withConfigFiles(files krm.Files, pipeline *v1alpha1.Pipeline) krm.Files {
	if pipeline != nil {
		for _, function := range slices.Concat(pipeline.Mutators, pipeline.Validators) {
			if function.ConfigPath != "" {
				files[filepath.Clean(function.ConfigPath)] = ""
			}
		}
	}
	return files
}

func TestCorpusPackagesTakeEveryMutation(t *testing.T) {
	kptfiles, err := filepath.Glob(filepath.Join(corpus(t, "packages"), "*", krm.KptfileName))
	require.NoError(t, err)
	require.NotEmpty(t, kptfiles)
	pv := variant(t, everyMutation)
	for _, kptfile := range kptfiles {
		t.Run(filepath.Base(filepath.Dir(kptfile)), func(t *testing.T) {
			result := apply(t, testfiles.Read(t, filepath.Dir(kptfile)), pv, east,
				"{apiVersion: infra.nephio.org/v1alpha1, kind: WorkloadCluster, metadata: {name: east}, spec: {clusterName: east, cnis: [macvlan]}}")
			assert.Contains(t, result.Files, "templated/base/serviceaccount-b.yaml")
		})
	}
}
