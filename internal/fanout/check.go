package fanout

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/google/cel-go/cel"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
	"github.com/pkgvar/pkgvar/internal/health"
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
	// unread means that nothing new is known of the target: its object cannot be read, or its agent is busy or cut off.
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

// kinds returns what the check reads: its own kind, and then the agent's inventory if the default decides.
func (c *check) kinds() []CheckedKind {
	if inventory, found := health.InventoryOf(c.kind.GroupKind()); found && c.healthy.Program == nil {
		return []CheckedKind{c.kind, {inventory, c.kind.Namespace}}
	}
	return []CheckedKind{c.kind}
}

// KindsByCheck returns what each check reads.
func (c *Compiled) KindsByCheck() (kinds [][]CheckedKind) {
	for _, check := range c.checks {
		kinds = append(kinds, check.kinds())
	}
	return kinds
}

// publication is what a target should run.
type publication struct {
	*v1alpha1.PublishedRevision
	change health.Change
}

// variable returns what expressions see as published. An unknown commit or time is left out, because
// a comparison with an empty one would always pass.
func (p publication) variable() map[string]any {
	variable := map[string]any{"commits": p.change.AllCommits()}
	if p.Commit != "" {
		variable["commit"] = p.Commit
	}
	if !p.Time.IsZero() {
		variable["time"] = p.Time.Time
	}
	return variable
}

var outcomes = map[health.State]outcome{health.Healthy: passed, health.NoNews: unread, health.Waiting: awaited, health.Failed: failed}

// judge lets each expression take the place of its half of the default verdict.
// An expression that fails is no verdict on the target, whose status may lack a field for now, and so waits.
func (c *check) judge(object *unstructured.Unstructured, report health.Report, published publication, ofTarget map[string]any) verdict {
	found := report.Judge(published.change)
	byDefault := verdict{outcomes[found.State], found.Why}
	if c.healthy.Program == nil && c.failed.Program == nil {
		return byDefault
	}
	variables := maps.Clone(ofTarget)
	variables[varObject], variables[varPublished] = object.Object, published.variable()

	if c.failed.Program != nil {
		if hasFailed, err := c.failed.truth(variables); err != nil {
			return verdict{awaited, "cannot be judged by failedExpr: " + err.Error()}
		} else if hasFailed && byDefault.outcome == failed {
			return verdict{failed, "meets failedExpr, and " + byDefault.why}
		} else if hasFailed {
			return verdict{failed, "meets failedExpr"}
		}
		byDefault.outcome = min(byDefault.outcome, awaited)
	}
	if c.healthy.Program == nil || byDefault.outcome == failed {
		return byDefault
	}
	switch healthy, err := c.healthy.truth(variables); {
	case err != nil:
		return verdict{awaited, "cannot be judged by healthyExpr: " + err.Error()}
	case healthy:
		return verdict{}
	case byDefault.outcome == unread:
		return byDefault
	}
	return verdict{awaited, fmt.Sprintf("does not meet healthyExpr for %s at commit %.8s", published.Name, published.Commit)}
}
