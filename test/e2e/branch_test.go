package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/test/testenv"
)

const edgeHead = "edge.app.main"

// whileSuspended has something happen that the controller sees only once it is over.
func whileSuspended(s *Space, happen func()) {
	s.Change("pv", func(spec *Spec) { spec.Suspend = true })
	s.NotReady("pv", v1alpha1.ReasonSuspended)
	happen()
	s.Change("pv", func(spec *Spec) { spec.Suspend = false })
}

func awaitPublished(s *Space) {
	s.Await("pv", v1alpha1.ConditionPublished, metav1.ConditionTrue, "")
}

// shipRepair expects a draft that waits for a person, approves it, and returns what the branch then holds.
func shipRepair(s *Space) Files {
	s.Await("pv", v1alpha1.ConditionPublished, metav1.ConditionFalse, v1alpha1.ReasonDraft)
	s.Still("pv")
	s.Ship("pv")
	awaitPublished(s)
	s.Still("pv")
	return s.Files(edgeHead)
}

func TestBringsBackAHotfixThatItsRevisionWasPublishedOver(t *testing.T) {
	s := env.Together(t)
	shipAndReopen(s, "")
	ours := s.Newest().Name
	whileSuspended(s, func() {
		s.Publish("hotfix", Files{appFile: strings.Replace(s.Files(edgeHead)[appFile], "size: s\n", "size: hot\n", 1)})
		s.Approve(ours)
		require.NotContains(t, s.Files(edgeHead)[appFile], "size: hot")
	})

	deployed := shipRepair(s)[appFile]
	assert.Contains(t, deployed, "size: hot")
	assert.Contains(t, deployed, "namespace: edge")
}

func TestLeavesRevertedAHotfixWhoseDeletionIsProposed(t *testing.T) {
	s := env.Together(t)
	shipAndReopen(s, "")
	ours := s.Newest().Name
	whileSuspended(s, func() {
		s.Publish("hotfix", Files{"fix.yaml": testenv.ConfigMap("fix", nil)})
		s.Approve(ours)
		s.SetLifecycle("edge.app.hotfix", porch.DeletionProposed)
	})

	awaitPublished(s)
	assert.NotContains(t, newestFiles(s), "fix.yaml")
}

func TestMergesAPushToTheBranch(t *testing.T) {
	if env.Double == nil {
		t.Skip("only the double can be pushed to")
	}
	t.Parallel()
	for reason, steps := range map[string]func(*Space){
		"with nothing open":  func(s *Space) { s.Ship("pv"); awaitPublished(s) },
		"into an open draft": func(*Space) {},
		"into a proposal":    func(s *Space) { s.SetLifecycle(s.Newest().Name, porch.Proposed) },
	} {
		t.Run(reason, func(t *testing.T) {
			s := env.Together(t)
			shipAndReopen(s, "")
			steps(s)
			require.NoError(t, env.Double.PushToBranch(s.Namespace, "edge", "app", func(files Files) {
				files[appFile] = strings.Replace(files[appFile], "size: s\n", "size: hot\n", 1)
			}))
			s.Recheck("pv")

			deployed := shipRepair(s)[appFile]
			assert.Contains(t, deployed, "size: hot")
			assert.Contains(t, deployed, "namespace: edge")
		})
	}
}

func TestRepairsABranchThatADeletionLeftWrong(t *testing.T) {
	t.Parallel()
	for reason, spoil := range map[string]func(*Space){
		"the variant's revision is deleted": func(s *Space) {
			releaseApp(s, "v2", "2", "s")
			s.Change("pv", useRelease("v2"))
			s.Ship("pv")
			whileSuspended(s, func() {
				withdraw(s, s.Newest().Name)
				s.Change("pv", useRelease("v1"))
			})
		},
		"a person's revision is deleted": func(s *Space) {
			bad := s.Publish("bad", Files{appFile: testenv.App("2", "s")})
			s.Recheck("pv")
			withdraw(s, bad)
		},
		"the branch head is deleted": func(s *Space) { withdraw(s, edgeHead) },
	} {
		t.Run(reason, func(t *testing.T) {
			s := env.Together(t)
			s.Begin(nil)
			s.CreateVariant("pv", Spec{})
			s.Ship("pv")
			awaitPublished(s)
			good := s.Files(edgeHead)[appFile]
			spoil(s)

			assert.Equal(t, good, shipRepair(s)[appFile])
		})
	}
}

func TestAWriteThatIsTooLargeGatesTheDraft(t *testing.T) {
	if env.Double == nil {
		t.Skip("only git can bring such a file into Porch")
	}
	s := env.Together(t)
	s.Begin(nil)
	s.CreateVariant("pv", Spec{})
	s.Ready("pv")
	_, err := env.Double.Push(s.Namespace, "bp", "app", "v2", Files{kptfileName: testenv.Kptfile(), "large.txt": strings.Repeat("0123456789abcde\n", 7<<16)})
	require.NoError(t, err)

	s.Change("pv", useRelease("v2"))
	s.Stalled("pv", v1alpha1.ReasonInvalidPackage)
	assert.False(t, publishable(s))

	s.Change("pv", useRelease("v1"))
	s.Ready("pv")
	assert.True(t, publishable(s))
}
