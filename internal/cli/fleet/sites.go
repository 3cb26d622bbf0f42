package fleet

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pkgvar/pkgvar/internal/cli/deploy"
)

// noteDeployment warns of what keeps a package of a deployment repository from being deployed as it was built.
func (j *job) noteDeployment(t *target, wanted *derived) {
	// A package that others derive from is a layer, whatever its repository says.
	if !t.request.Deployment || j.output != nil {
		return
	}
	deployed, warnings := deploy.Check(wanted.Files, wanted.from.Files, j.variant.Spec.Images)
	j.deployed = &deployed
	for _, warning := range warnings {
		wanted.warnings = append(wanted.warnings, "warning: "+warning)
	}
}

// site is the folder of the job's repository.
func (j *job) site() string { return strings.TrimSuffix(j.path, "/"+j.variant.Spec.Downstream.Package) }

// siteNotices says why the folders in which a package has changed would not deploy. Sites with one problem share a notice.
func (d *disk) siteNotices(jobs []*job) (notices []string) {
	bySite, changed := map[string][]*job{}, map[string]bool{}
	for _, j := range jobs {
		if j.err == nil && j.output == nil {
			bySite[j.site()] = append(bySite[j.site()], j)
			changed[j.site()] = changed[j.site()] || j.deployed != nil && j.action.Changes()
		}
	}
	sitesWith := map[string][]string{}
	for site, jobs := range bySite {
		if !changed[site] {
			continue
		}
		// Only the first reason is shown, since two packages may share a hundred resources.
		if warnings := deploy.CheckSite(os.DirFS(filepath.Join(d.dir, site)), d.deployedBy(jobs)); len(warnings) > 0 {
			warning := warnings[0] + andMore(len(warnings)-1)
			sitesWith[warning] = append(sitesWith[warning], site)
		}
	}
	for _, warning := range slices.Sorted(maps.Keys(sitesWith)) {
		sites := sitesWith[warning]
		notices = append(notices, fmt.Sprintf("the folder %s%s would not deploy as a whole: %s", slices.Min(sites), andMore(len(sites)-1), warning))
	}
	return notices
}

func andMore(n int) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprintf(" (and %d more)", n)
}

// deployedBy returns the packages of some jobs, and reads those that this run has not derived.
func (d *disk) deployedBy(jobs []*job) map[string]deploy.Package {
	packages := map[string]deploy.Package{}
	for _, j := range jobs {
		name := j.variant.Spec.Downstream.Package
		if j.deployed != nil {
			packages[name] = *j.deployed
		} else if pkg, err := d.repos.Read(j.path); err == nil && pkg != nil {
			packages[name], _ = deploy.Check(pkg.Files, nil, nil)
		}
	}
	return packages
}
