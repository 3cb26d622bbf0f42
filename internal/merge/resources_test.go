package merge_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/pkg/krm"
)

// outline describes each resource but the Kptfiles as "file name data".
func outline(t *testing.T, files krm.Files) []string {
	t.Helper()
	resources, err := krm.Resources(files)
	require.NoError(t, err)
	var lines []string
	for _, r := range resources {
		if r.Node.GetKind() != "Kptfile" {
			data := r.Node.GetDataMap()
			lines = append(lines, r.Path+" "+r.Node.GetName()+" "+data["v"]+data["size"])
		}
	}
	return lines
}

func TestResourcesAreMatched(t *testing.T) {
	a, b := configMap("a", "v: v1", "size: s"), configMap("b", "v: v1", "size: s")
	a2, b2 := configMap("a", "v: v2", "size: s"), configMap("b", "v: v2", "size: s")
	base := pkg("a.yaml", a, "b.yaml", b)
	cloned := clone(t, base)
	large := edited(t, cloned, "a.yaml", "size: s", "size: xl")
	renamed := edited(t, large, "a.yaml", "name: a", "name: mine")
	for _, c := range []struct {
		reason          string
		upstream, local krm.Files
		want, kept      []string
	}{
		{reason: "a resource that was renamed locally stays one",
			upstream: with(base, "a.yaml", a2), local: renamed, want: []string{"a.yaml mine v2xl", "b.yaml b v1s"}},
		{reason: "the annotation identifies it once the comment is lost",
			upstream: with(base, "a.yaml", a2), local: edited(t, renamed, "a.yaml", " # kpt-merge: /a", ""), want: []string{"a.yaml mine v2xl", "b.yaml b v1s"}},
		{reason: "upstream renames it and keeps its identity",
			upstream: edited(t, base, "a.yaml", "metadata:\n  name: a", "metadata: # kpt-merge: /a\n  name: z"), local: large, want: []string{"a.yaml z v1xl", "b.yaml b v1s"}},
		{reason: "upstream moves it to another namespace",
			upstream: edited(t, base, "a.yaml", "name: a", "name: a\n  namespace: other"), local: large, want: []string{"a.yaml a v1xl", "b.yaml b v1s"}},
		{reason: "a local copy with the same identity is not the original",
			upstream: with(base, "a.yaml", a2), local: with(cloned, "a.yaml", documents(renamed["a.yaml"], cloned["a.yaml"])),
			want: []string{"a.yaml mine v1xl", "a.yaml a v2s", "b.yaml b v1s"}},
		{reason: "upstream joins two files",
			upstream: pkg("all.yaml", documents(b2, a2)), local: large, want: []string{"all.yaml b v2s", "all.yaml a v2xl"}},
		{reason: "a local move is followed",
			upstream: with(base, "a.yaml", a2), local: with(without(large, "a.yaml"), "x/a.yaml", large["a.yaml"]), want: []string{"b.yaml b v1s", "x/a.yaml a v2xl"}},
		{reason: "both add to one file",
			upstream: with(base, "a.yaml", documents(configMap("u", "v: v2"), a)), local: with(cloned, "a.yaml", documents(cloned["a.yaml"], configMap("l", "v: v0"))),
			want: []string{"a.yaml u v2", "a.yaml a v1s", "a.yaml l v0", "b.yaml b v1s"}},
		{reason: "both add the same resource",
			upstream: with(base, "u.yaml", configMap("c", "v: v2")), local: with(cloned, "l.yaml", configMap("c", "size: m")),
			want: []string{"a.yaml a v1s", "b.yaml b v1s", "l.yaml c v2m"}},
		{reason: "patches of the same name stay apart",
			upstream: with(base, "dev/a.yaml", configMap("a", "v: dev")), local: with(cloned, "prod/a.yaml", configMap("a", "v: prod")),
			want: []string{"a.yaml a v1s", "b.yaml b v1s", "dev/a.yaml a dev", "prod/a.yaml a prod"}},
		{reason: "upstream deletes what nobody edited",
			upstream: without(base, "b.yaml"), local: large, want: []string{"a.yaml a v1xl"}},
		{reason: "a local deletion holds, and is reported if upstream changed the resource",
			upstream: with(base, "a.yaml", a2), local: without(cloned, "a.yaml", "b.yaml"),
			kept: []string{"a.yaml: ConfigMap a stays deleted: it was changed upstream but deleted locally"}},
	} {
		t.Run(c.reason, func(t *testing.T) {
			result := merged(t, base, c.upstream, c.local)
			assert.Equal(t, c.want, outline(t, result.Files))
			assert.Equal(t, c.kept, result.Kept)
			assert.Empty(t, result.Conflicts)
			for name, text := range result.Files {
				assert.NotEmpty(t, text, name)
			}
		})
	}
}

func TestAnEditOfWhatUpstreamDeletedIsAConflict(t *testing.T) {
	base := pkg("a.yaml", configMap("a", "size: s"))
	for _, edit := range []string{"size: xl", "size: s # billing needs this"} {
		local := edited(t, clone(t, base), "a.yaml", "size: s", edit)
		result := merged(t, base, pkg(), local)
		assert.NotContains(t, result.Files, "a.yaml")
		require.Len(t, result.Conflicts, 1)
		assert.Contains(t, result.Conflicts[0].Text, "a.yaml: ConfigMap a: upstream has (deleted)")
		assert.Equal(t, local["a.yaml"], run(t, request(t, base, pkg(), local, "upgrade: {onConflict: local}")).Files["a.yaml"])
	}
}

func TestNewResourcesGetAnIdentity(t *testing.T) {
	upstream := pkg("new.yaml", configMap("new", "a: b"))
	result := merged(t, pkg(), upstream, with(clone(t, pkg()), "mine.yaml", configMap("mine", "a: b")))
	assert.Equal(t, clone(t, upstream)["new.yaml"], result.Files["new.yaml"])
	assert.Equal(t, configMap("mine", "a: b"), result.Files["mine.yaml"])
}

func TestAResourceThatWasCommentedOutStaysAsText(t *testing.T) {
	base := pkg("a.yaml", documents(configMap("a", "v: v1"), configMap("b", "v: v1")))
	local := with(clone(t, base), "a.yaml", documents(configMap("a", "v: v1"), "# kind: ConfigMap\n"))
	assert.Equal(t, "---\n# kind: ConfigMap\n", merged(t, base, pkg(), local).Files["a.yaml"])
}

func TestDocumentEndMarkersSurviveAdditionsAndDeletions(t *testing.T) {
	ended := func(names ...string) krm.Files {
		var texts []string
		for _, name := range names {
			texts = append(texts, configMap(name, "v: v1")+"...\n")
		}
		return pkg("all.yaml", documents(texts...))
	}
	local := clone(t, ended("a", "b"))
	assert.Equal(t, []string{"all.yaml b v1"}, outline(t, merged(t, ended("a", "b"), pkg("all.yaml", configMap("b", "v: v1")), local).Files))
	assert.Equal(t, []string{"all.yaml new v1", "all.yaml a v1", "all.yaml b v1"}, outline(t, merged(t, ended("a", "b"), ended("new", "a", "b"), local).Files))
}

func TestSubpackages(t *testing.T) {
	sub := func(dir, image, version string) []string {
		return []string{dir + "/Kptfile", withMutators("{image: " + image + "}")["Kptfile"], dir + "/a.yaml", configMap("a", "v: "+version, "size: s"), dir + "/README.md", "text\n"}
	}
	base := with(pkg(sub("one", "f:v1", "v1")...), sub("two", "f:v1", "v1")...)
	local := edited(t, clone(t, base), "one/a.yaml", "size: s", "size: xl")

	t.Run("each merges by itself", func(t *testing.T) {
		result := merged(t, base, with(base, sub("one", "f:v2", "v2")...), local)
		assert.Equal(t, []string{"one/a.yaml a v2xl", "two/a.yaml a v1s"}, outline(t, result.Files))
		assert.Contains(t, result.Files["one/Kptfile"], "f:v2")
		assert.Equal(t, local["two/Kptfile"], result.Files["two/Kptfile"])
	})
	t.Run("one that upstream deleted goes, or is one conflict if it was edited", func(t *testing.T) {
		assert.Equal(t, []string{"Kptfile"}, merged(t, base, pkg(), local).Files.Paths())
		result := run(t, request(t, base, pkg(), local, "upgrade: {onConflict: local}"))
		assert.Equal(t, []string{"Kptfile", "one/Kptfile", "one/README.md", "one/a.yaml"}, result.Files.Paths())
		assert.Equal(t, []string{`one/: upstream has (deleted), local had "a subpackage with edits"`}, conflicts(result))
	})
	t.Run("the resources of one that upstream renamed follow it, with both sides' edits", func(t *testing.T) {
		renamed := with(pkg(sub("uno", "f:v1", "v2")...), sub("two", "f:v1", "v1")...)
		result := merged(t, base, renamed, with(local, "one/notes.txt", "mine\n"))
		assert.Equal(t, []string{"two/a.yaml a v1s", "uno/a.yaml a v2xl"}, outline(t, result.Files))
		assert.Equal(t, "mine\n", result.Files["one/notes.txt"])
	})
	t.Run("one that was deleted locally gets no new files", func(t *testing.T) {
		deleted := without(local, "two/Kptfile", "two/a.yaml", "two/README.md")
		result := merged(t, base, with(base, "two/new.yaml", configMap("new", "a: b")), deleted)
		assert.Equal(t, deleted.Paths(), result.Files.Paths())
		assert.Equal(t, []string{"two/: the subpackage stays deleted: it was changed upstream but deleted locally"}, result.Kept)
	})
	t.Run("a lock is one value", func(t *testing.T) {
		locked := func(files krm.Files, ref, commit string) krm.Files {
			return with(files, "one/Kptfile", files["one/Kptfile"]+"upstreamLock: {git: {ref: "+ref+", commit: "+commit+"}}\n")
		}
		result := merged(t, locked(base, "main", "a"), locked(base, "main", "b"), locked(local, "fork", "a"))
		assert.Len(t, result.Conflicts, 1)
		assert.Equal(t, "{ref: main, commit: b}", valueAt(t, result.Files["one/Kptfile"], "upstreamLock", "git"))
	})
}

func TestAFileAndADirectoryOfOneName(t *testing.T) {
	file, dir := []string{"docs", "file\n"}, []string{"docs/a.md", "page\n"}
	for _, c := range []struct {
		policy                string
		upstream, local, want []string
		conflict              string
	}{
		{"review", dir, file, []string{"Kptfile", "docs.local", "docs/a.md"}, "docs: upstream has a directory, local had a file that is now docs.local"},
		{"upstream", file, dir, []string{"Kptfile", "docs", "docs.local/a.md"}, "docs: upstream has a file, local had a directory that is now docs.local"},
		{"local", dir, file, []string{"Kptfile", "docs"}, "docs: upstream has a directory, local had a file"},
	} {
		result := run(t, request(t, pkg(), pkg(c.upstream...), clone(t, pkg(c.local...)), "upgrade: {onConflict: "+c.policy+"}"))
		assert.Equal(t, c.want, result.Files.Paths(), c.policy)
		assert.Equal(t, []string{c.conflict}, conflicts(result))
	}
}
