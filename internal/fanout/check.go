package fanout

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/google/cel-go/cel"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
)

// CheckedKind is the kind of the objects that a check reads, and their namespace.
type CheckedKind struct {
	schema.GroupVersionKind
	Namespace string
}

// check is an item of spec.rollout.checks. An expression that is not given has no Program.
type check struct {
	at                    *field.Path
	kind                  CheckedKind
	name, healthy, failed program
}

// outcome is what a check makes of an object. Of several, the highest counts.
type outcome int

const (
	passed outcome = iota
	// unread holds a wave like awaited, but is no news about the target, and so does not end a soak.
	unread
	awaited
	failed
)

type verdict struct {
	outcome outcome
	why     string
}

func compileCheck(at *field.Path, given v1alpha2.Check, setNamespace string) (*check, field.ErrorList) {
	errs := slices.Concat(validateKind(at, given.APIVersion, given.Kind), required(at.Child("nameExpr"), given.NameExpr))
	if given.Namespace != "" && len(validation.IsDNS1123Label(given.Namespace)) > 0 {
		errs = append(errs, field.Invalid(at.Child("namespace"), given.Namespace, "must be the name of a namespace"))
	}
	compile := func(name, source string, environment environment, returns *cel.Type) (compiled program) {
		if source == "" {
			return compiled
		}
		compiled, err := compileExpression(environment, source, returns)
		if err != nil {
			errs = append(errs, field.Invalid(at.Child(name), source, err.Error()))
		}
		return compiled
	}
	compiled := &check{
		at:      at,
		kind:    CheckedKind{schema.FromAPIVersionAndKind(given.APIVersion, given.Kind), cmp.Or(given.Namespace, setNamespace)},
		name:    compile("nameExpr", given.NameExpr, fullEnvironment, cel.StringType),
		healthy: compile("healthyExpr", given.HealthyExpr, healthEnvironment, cel.BoolType),
		failed:  compile("failedExpr", given.FailedExpr, healthEnvironment, cel.BoolType),
	}
	return compiled, errs
}

// publication is what a target should run.
type publication struct {
	*v1alpha1.PublishedRevision
	// commits are those of the repository that hold it.
	commits []string
}

// variable leaves out what is not known: every text ends with an empty commit, and every time is after none.
func (p publication) variable() map[string]any {
	variable := map[string]any{"commits": p.commits}
	if p.Commit != "" {
		variable["commit"] = p.Commit
	}
	if !p.Time.IsZero() {
		variable["time"] = p.Time.Time
	}
	return variable
}

// judge reads a target's health from its object, which is nil if there is none.
// An expression that fails is no verdict on the target, whose status may lack a field for now, and so waits.
func (c *check) judge(object *unstructured.Unstructured, published publication, ofTarget map[string]any) verdict {
	if object == nil {
		return verdict{awaited, "does not exist"}
	}
	variables := maps.Clone(ofTarget)
	variables[varObject], variables[varPublished] = object.Object, published.variable()
	state, err := kstatus.Compute(object)
	if err != nil {
		state = &kstatus.Result{Status: kstatus.UnknownStatus, Message: err.Error()}
	}
	var detail string
	if state.Status != kstatus.CurrentStatus && state.Message != "" {
		detail = ": " + state.Message
	}

	if c.failed.Program == nil {
		if state.Status == kstatus.FailedStatus {
			return verdict{failed, "is Failed" + detail}
		}
	} else if hasFailed, err := c.failed.truth(variables); err != nil {
		return verdict{awaited, "cannot be judged by failedExpr: " + err.Error()}
	} else if hasFailed {
		return verdict{failed, "meets failedExpr" + detail}
	}

	switch {
	case c.healthy.Program != nil:
		if healthy, err := c.healthy.truth(variables); err != nil {
			return verdict{awaited, "cannot be judged by healthyExpr: " + err.Error()}
		} else if !healthy {
			return verdict{awaited, fmt.Sprintf("does not meet healthyExpr for %s at commit %.8s%s", published.Name, published.Commit, detail)}
		}
	case state.Status != kstatus.CurrentStatus:
		return verdict{awaited, "is " + string(state.Status) + detail}
	case namesOnlyOtherCommits(object, published.commits):
		return verdict{awaited, fmt.Sprintf("is Current, but its status names other commits than %.8s of %s", published.Commit, published.Name)}
	}
	return verdict{}
}

var gitCommit = regexp.MustCompile(`\b[0-9a-f]{40}\b`)

// namesOnlyOtherCommits keeps kstatus, which knows nothing of commits, from passing
// an agent that is well but has yet to fetch the change.
func namesOnlyOtherCommits(object *unstructured.Unstructured, commits []string) bool {
	status, _ := json.Marshal(object.Object["status"]) // it was decoded from JSON
	named := gitCommit.FindAllString(string(status), -1)
	return len(named) > 0 && !slices.ContainsFunc(named, func(commit string) bool { return slices.Contains(commits, commit) })
}
