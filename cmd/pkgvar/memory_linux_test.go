package main

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pkgvar/pkgvar/internal/testfiles"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

const asProgram = "PKGVAR_TEST_AS_PROGRAM"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		main()
	}
	os.Exit(m.Run())
}

func TestUnderAMemoryCapEachVariantFailsAlone(t *testing.T) {
	const head = "apiVersion: example.com/v1\nkind: Thing\nmetadata: {name: t%d}\nspec: "
	files := krm.Files{"repos/edge/README": ""}
	add := func(name, spec string, count int, script string) {
		files["repos/catalog/"+name+"/Kptfile"] = "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata: {name: app}\n"
		for i := range count {
			files[fmt.Sprintf("repos/catalog/%s/%d.yaml", name, i)] = fmt.Sprintf(head, i) + spec + "\n"
		}
		files["fleet.yaml"] += fmt.Sprintf("---\napiVersion: config.porch.kpt.dev/v1alpha1\nkind: PackageVariant\nmetadata: {name: %[1]s}\nspec:\n"+
			"  upstream: {repo: catalog, package: %[1]s}\n  downstream: {repo: edge, package: %[1]s}\n"+
			"  pipeline: {mutators: [{image: 'starlark:v0.5.5', configMap: {source: %[2]q}}]}\n", name, script)
	}
	tiny := "[" + strings.Repeat("1,", 900_000) + "1]"
	add("scalars", tiny, 20, "pass")
	add("aliases", "[&a ["+strings.Repeat("1,", 500)+"1], "+strings.Repeat("*a,", 400)+"1]", 200, "pass")
	add("replace", "{}", 1, "x = ('a' * 100000).replace('a', 'b' * 100000)")
	add("good", "{}", 1, "pass")
	for i := range 20 {
		files[fmt.Sprintf("objects/%d.yaml", i)] = fmt.Sprintf(head, i) + tiny + "\n"
	}
	dir := testfiles.Dir(t, files)
	build := func(more string) string {
		command := exec.Command("sh", "-c", `ulimit -d 2097152 && exec "$0" build --repos repos -f fleet.yaml `+more, os.Args[0])
		command.Dir, command.Env = dir, append(os.Environ(), asProgram+"=1")
		output, _ := command.CombinedOutput() // What it prints says more than its exit code.
		assert.NotContains(t, string(output), "goroutine")
		return string(output)
	}

	output := build("")
	for _, want := range []string{
		`failed +edge/scalars(?s:.*)may need \d+ MiB of memory`, `failed +edge/aliases(?s:.*)aliases: what is added is over the limit`,
		`failed +edge/replace(?s:.*)needs more than 512 MiB`, `created +edge/good`,
	} {
		assert.Regexp(t, want, output)
	}
	assert.Regexp(t, `objects/\d+.yaml: with this file the input needs`, build("-f objects"))
}
