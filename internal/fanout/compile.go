package fanout

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/google/cel-go/cel"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
)

// placeholder stands for any computed value while a template is checked. It is valid in every field.
const placeholder = "computed"

// Compiled is one generation of a set, with its selectors parsed and its expressions compiled.
type Compiled struct {
	spec          v1alpha2.PackageVariantSetSpec
	entries       []*entry
	overrides     []*override
	waves         []labels.Selector
	checks        []*check
	soak, timeout time.Duration
	windows       windows
}

// entry is an item of spec.targets.
type entry struct {
	at       *field.Path
	listed   []v1alpha2.RepositoryTarget
	selector *selector
	template *v1alpha2.Template
	programs map[string]program
	invalid  field.ErrorList
}

type selector struct {
	kind   schema.GroupVersionKind
	name   string
	labels labels.Selector
}

// Validate returns every mistake in a set that shows without its targets.
func Validate(set *v1alpha2.PackageVariantSet) field.ErrorList {
	_, errs := Compile(set)
	return errs
}

// Compile returns every mistake in a set. A mistake inside an entry of spec.targets spoils only
// that entry, and Expand reports it again. After any other mistake the result is nil.
func Compile(set *v1alpha2.PackageVariantSet) (*Compiled, field.ErrorList) {
	compiled := &Compiled{spec: *set.Spec.DeepCopy()}
	errs := validateSet(&compiled.spec)
	if rollout := compiled.spec.Rollout; rollout != nil {
		errs = append(errs, compiled.compileRollout(field.NewPath("spec", "rollout"), rollout, set.Namespace)...)
	}
	for i, given := range compiled.spec.Overrides {
		o := compileOverride(field.NewPath("spec", "overrides").Index(i), given)
		compiled.overrides, errs = append(compiled.overrides, o), append(errs, o.invalid...)
	}
	usable := len(errs) == 0
	for i, target := range compiled.spec.Targets {
		entry := compileEntry(field.NewPath("spec", "targets").Index(i), target)
		compiled.entries, errs = append(compiled.entries, entry), append(errs, entry.invalid...)
	}
	if !usable {
		return nil, errs
	}
	return compiled, errs
}

func (c *Compiled) compileRollout(at *field.Path, rollout *v1alpha2.Rollout, namespace string) field.ErrorList {
	errs := slices.Concat(validateLimit(at.Child("maxInFlight"), rollout.MaxInFlight, 1), validateLimit(at.Child("maxFailures"), rollout.MaxFailures, 0))
	for i := range rollout.Waves {
		wave, invalid := parseSelector(at.Child("waves").Index(i), &rollout.Waves[i])
		c.waves, errs = append(c.waves, wave), append(errs, invalid...)
	}
	for i, given := range rollout.Checks {
		check, invalid := compileCheck(at.Child("checks").Index(i), given, namespace)
		c.checks, errs = append(c.checks, check), append(errs, invalid...)
	}
	for i, given := range rollout.Windows {
		window, invalid := compileWindow(at.Child("windows").Index(i), given)
		c.windows, errs = append(c.windows, window), append(errs, invalid...)
	}
	duration := func(name, given string) time.Duration {
		parsed, err := time.ParseDuration(cmp.Or(given, "0"))
		if err != nil || parsed < 0 {
			errs = append(errs, field.Invalid(at.Child(name), given, `must be a duration in h, m or s, such as "30m" or "1h30m"`))
		}
		return parsed
	}
	c.soak, c.timeout = duration("soak", rollout.Soak), duration("timeout", rollout.Timeout)
	if policies := []v1alpha2.FailurePolicy{v1alpha2.OnFailureHalt, v1alpha2.OnFailureRollback}; rollout.OnFailure != "" && !slices.Contains(policies, rollout.OnFailure) {
		errs = append(errs, field.NotSupported(at.Child("onFailure"), rollout.OnFailure, policies))
	}
	return errs
}

// Kinds returns the kinds that Expand lists.
func (c *Compiled) Kinds() []schema.GroupKind {
	kinds := []schema.GroupKind{RepositoryKind.GroupKind()}
	for _, entry := range c.entries {
		if entry.selector != nil && !slices.Contains(kinds, entry.selector.kind.GroupKind()) {
			kinds = append(kinds, entry.selector.kind.GroupKind())
		}
	}
	return kinds
}

// WholeKinds returns the kinds whose spec or data an expression reads.
func (c *Compiled) WholeKinds() []schema.GroupKind {
	var kinds []schema.GroupKind
	if c.readsRepository() {
		kinds = append(kinds, RepositoryKind.GroupKind())
	}
	for _, entry := range c.entries {
		if entry.selector != nil && c.readsTarget(entry) {
			kinds = append(kinds, entry.selector.kind.GroupKind())
		}
	}
	return kinds
}

func (c *Compiled) readsRepository() bool {
	return slices.ContainsFunc(c.entries, func(e *entry) bool { return c.reads(e, varRepository) })
}

func (c *Compiled) readsTarget(e *entry) bool { return c.reads(e, varTarget) }

// reads reports whether an expression that runs for an entry reads a variable's spec or data.
func (c *Compiled) reads(e *entry, variable string) bool {
	programs := slices.Collect(maps.Values(e.programs))
	for _, o := range c.overrides {
		programs = slices.AppendSeq(programs, maps.Values(o.programs))
	}
	for _, check := range c.checks {
		programs = append(programs, check.name, check.healthy, check.failed)
	}
	return slices.ContainsFunc(programs, func(p program) bool { return slices.Contains(p.readsContentOf, variable) })
}

func compileEntry(at *field.Path, target v1alpha2.Target) *entry {
	e := &entry{
		at:       at,
		listed:   target.Repositories,
		template: cmp.Or(target.Template, &v1alpha2.Template{}),
		programs: map[string]program{},
		invalid:  validateTarget(at, target),
	}
	var invalid field.ErrorList
	if objects := target.ObjectSelector; objects != nil {
		e.selector = &selector{kind: schema.FromAPIVersionAndKind(objects.APIVersion, objects.Kind), name: objects.Name}
		e.selector.labels, invalid = parseSelector(at.Child("objectSelector"), &objects.LabelSelector)
	} else if target.RepositorySelector != nil {
		e.selector = &selector{kind: RepositoryKind}
		e.selector.labels, invalid = parseSelector(at.Child("repositorySelector"), target.RepositorySelector)
	}
	e.invalid = append(e.invalid, invalid...)
	e.compileTemplate(at.Child("template"))
	return e
}

// compileTemplate compiles the expressions, and checks the rest as a variant's own fields.
func (e *entry) compileTemplate(at *field.Path) {
	compile := e.compiler(fullEnvironment)
	downstream := v1alpha1.Downstream{
		Repo:    e.compiler(repoEnvironment).repo(at, e.template, placeholder),
		Package: compile.packageName(at, e.template, placeholder),
	}
	spec := compile.spec(at, e.template)
	spec.Downstream = &downstream
	for _, err := range validateSpec(spec) {
		if !isUpstreamError(err) {
			err.Field = at.String() + strings.TrimPrefix(err.Field, "spec")
			e.invalid = append(e.invalid, err)
		}
	}
}

func (e *entry) compiler(environment environment) resolver {
	return func(at *field.Path, literal, expression string) string {
		if expression == "" {
			return literal
		}
		if literal != "" {
			e.invalid = append(e.invalid, field.Forbidden(at, "give either a value or an expression, not both"))
		}
		program, err := compileExpression(environment, expression, cel.StringType)
		if err != nil {
			e.invalid = append(e.invalid, field.Invalid(at, expression, err.Error()))
		}
		e.programs[expression] = program
		return placeholder
	}
}

func parseSelector(at *field.Path, given *metav1.LabelSelector) (labels.Selector, field.ErrorList) {
	if errs := validateSelector(at, given); len(errs) > 0 {
		return nil, errs
	}
	parsed, err := metav1.LabelSelectorAsSelector(given)
	if err != nil {
		return nil, field.ErrorList{field.Invalid(at, field.OmitValueType{}, err.Error())}
	}
	return parsed, nil
}
