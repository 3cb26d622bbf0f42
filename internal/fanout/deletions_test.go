package fanout_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/pkgvar/pkgvar/api/v1alpha2"
)

// packages returns a spec that lists one package in edge for each letter.
func packages(letters string) string {
	return "targets: [{repositories: [{name: edge, packageNames: ['" + strings.Join(strings.Split(letters, ""), "','") + "']}]}]"
}

func TestDeletionGuard(t *testing.T) {
	const (
		all     = "targets: [{repositorySelector: {matchLabels: {fleet: a}}}]"
		withOne = "targets: [{repositorySelector: {matchLabels: {fleet: a}}}, {repositorySelector: {matchLabels: {fleet: b}}}]"
		nowhere = `targets: [{repositorySelector: {matchLabels: {fleet: a}}, template: {downstream: {repoExpr: "target.name + 'x'"}}}]`
	)
	for _, c := range []struct {
		reason, before, after string
		prepare               func(*fleet)
		deleted               int
		cause                 string
	}{
		{reason: "five may go", before: packages("abcdef"), after: packages("a"), deleted: 5},
		{reason: "six are held", before: packages("abcdefg"), after: packages("a"), cause: "more than maxDeletions (5)"},
		{reason: "the limit can be raised", before: packages("abcdefg"), after: packages("a") + ", maxDeletions: 6", deleted: 6},
		{reason: "0 holds every deletion", before: packages("ab"), after: packages("a") + ", maxDeletions: 0", cause: "maxDeletions (0)"},
		{reason: "a typo in a selector is held under the limit", before: all, after: strings.Replace(all, "fleet", "flete", 1), cause: "spec.targets[0] matches nothing"},
		{reason: "a selector that loses every match is held", before: all, after: all,
			prepare: func(f *fleet) { f.register("east", "west") }, cause: "matches nothing"},
		{reason: "a selector that never matched holds nothing", before: withOne, after: withOne,
			prepare: func(f *fleet) { f.register("east fleet=a") }, deleted: 1},
		{reason: "a selector stops being idle at its first match", before: withOne, after: withOne, prepare: func(f *fleet) {
			f.register("east fleet=a", "west fleet=b")
			f.settle().register("east fleet=a")
		}, cause: "spec.targets[1] matches nothing"},
		{reason: "a bad target keeps its child though its destination has changed", before: all, after: nowhere},
		{reason: "a bad target keeps a child that Porch's own controller made", before: all, after: nowhere,
			prepare: func(f *fleet) { f.children["set-east-app"].Annotations = nil }},
		{reason: "a bad target does not keep the child of a removed one", before: all, after: nowhere,
			prepare: func(f *fleet) { f.register("east fleet=a") }, deleted: 1},
		{reason: "rival targets keep their child", before: packages("ab"), after: packages("aab")},
		{reason: "an invalid entry could have any child", before: packages("ab"), after: "targets: [{}]"},
		{reason: "a failed list is not an empty one", before: all, after: all, prepare: func(f *fleet) {
			f.in.List = func(schema.GroupVersionKind) ([]metav1.PartialObjectMetadata, error) { return nil, errors.New("down") }
		}},
		{reason: "a child that a person has suspended stays", before: packages("abc"), after: packages("a"),
			prepare: func(f *fleet) { f.children["set-edge-b"].Spec.Suspend = true }, deleted: 1},
		{reason: "and so does one that its template suspended", before: "targets: [{repositories: [{name: east}], template: {suspend: true}}]", after: packages("a")},
	} {
		t.Run(c.reason, func(t *testing.T) {
			f := newFleet(t, c.before, "edge", "east fleet=a", "west fleet=a").settle()
			if c.prepare != nil {
				c.prepare(f)
			}
			f.edit(c.after)
			assert.Len(t, f.plan().Deletions.Now, c.deleted)
			deletions := f.settle().plan().Deletions
			assert.Equal(t, c.cause != "", deletions.Held != nil, "a hold lasts")
			assert.Contains(t, deletions.Cause, c.cause)
		})
	}
}

func (f *fleet) confirm() {
	_, token, _ := strings.Cut(f.plan().Deletions.Held.Command, v1alpha2.ConfirmDeletionsAnnotation+"=")
	f.set.Annotations = map[string]string{v1alpha2.ConfirmDeletionsAnnotation: token}
}

func TestConfirmationCoversOneList(t *testing.T) {
	f := newFleet(t, packages("abcdefgh"), "edge").settle()
	f.edit(packages("abz"))
	assert.Equal(t, []string{"set-edge-z"}, f.step(), "creation carries on")
	assert.Equal(t, []string{"set-edge-c", "set-edge-d", "set-edge-e", "set-edge-f", "set-edge-g", "set-edge-h"}, f.plan().Deletions.Held.Names)

	f.confirm()
	f.edit(packages("az"))
	assert.Empty(t, f.plan().Deletions.Now, "a longer list is not confirmed")
	f.edit(packages("abz"))
	assert.Len(t, f.settle().children, 3)

	f.edit(packages("abcdefghz"))
	f.settle().edit(packages("abz"))
	assert.Len(t, f.settle().children, 9, "later children of the same names are not confirmed")
}

func TestHeldListIsBounded(t *testing.T) {
	var many []string
	for i := range 200 {
		many = append(many, fmt.Sprint("r", i))
	}
	f := newFleet(t, "targets: [{repositorySelector: {}}]", many...).settle()
	f.register()
	held := f.plan().Deletions.Held
	require.NotNil(t, held)
	assert.EqualValues(t, 200, held.Count)
	assert.Len(t, held.Names, 50)
	f.confirm()
	assert.Empty(t, f.settle().children)
	assert.Len(t, f.settle().set.Status.IdleSelectors, 1)
}

func TestAChildThatIsPointedAtItsSiblingDoesNotDisplaceIt(t *testing.T) {
	for edited, sibling := range map[string]string{"a": "b", "b": "a"} {
		f := newFleet(t, packages("ab"), "edge").settle()
		f.children["set-edge-"+edited].Spec.Downstream.Package = sibling
		assert.Equal(t, []string{"set-edge-" + edited}, names(f.plan().Deletions.Now))
	}
}
