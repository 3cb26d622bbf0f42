package importer

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pkgvar/pkgvar/internal/secrets"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// sourceAnnotation holds the Source of an imported package, as JSON.
const sourceAnnotation = "config.porch.kpt.dev/import"

const (
	standardInput = "-"
	// hiddenQuery stands for the query of an address, which may be a signature or a token.
	hiddenQuery = "?" + secrets.Hidden
)

// Source says where releases come from. It has one of Git, Helm and From, and each field is the flag of its name.
type Source struct {
	Git       string `json:"git,omitempty"`
	Ref       string `json:"ref,omitempty"`
	Path      string `json:"path,omitempty"`
	Kustomize bool   `json:"kustomize,omitempty"`

	Helm        string   `json:"helm,omitempty"`
	Repo        string   `json:"repo,omitempty"`
	Version     string   `json:"version,omitempty"`
	Namespace   string   `json:"namespace,omitempty"`
	ReleaseName string   `json:"releaseName,omitempty"`
	KubeVersion string   `json:"kubeVersion,omitempty"`
	APIVersions []string `json:"apiVersions,omitempty"`
	PlainHTTP   bool     `json:"plainHTTP,omitempty"`
	// Values counts the files of values, so that one which is lost does not pass for the chart's defaults.
	Values int `json:"values,omitempty"`

	From string `json:"from,omitempty"`
}

// flagsOf lists the flags of each kind of source. A kind is named after its first flag.
var flagsOf = map[string][]string{
	"git":  {"git", "ref", "path", "kustomize"},
	"helm": {"helm", "repo", "version", "values", "namespace", "release-name", "kube-version", "api-versions", "plain-http"},
	"from": {"from"},
}

// kind returns the flag that names the source, and its value.
func (s *Source) kind() (flag string, address *string) {
	switch {
	case s.Git != "":
		return "git", &s.Git
	case s.Helm != "":
		return "helm", &s.Helm
	case s.From != "":
		return "from", &s.From
	}
	return "", new(string)
}

// with returns the source as the flags that were given change it. Another kind of source starts afresh.
func (s Source) with(given Source, flags []string) (Source, error) {
	was, _ := s.kind()
	if kind, _ := given.kind(); kind != "" && kind != was {
		s = Source{}
	}
	if isURL(given.Helm) || strings.Contains(given.Helm, "/") {
		s.Repo = ""
	}
	changes := map[string]func(){
		"git": func() { s.Git = given.Git }, "ref": func() { s.Ref = given.Ref }, "path": func() { s.Path = given.Path },
		"kustomize": func() { s.Kustomize = given.Kustomize }, "helm": func() { s.Helm = given.Helm }, "repo": func() { s.Repo = given.Repo },
		"version": func() { s.Version = given.Version }, "namespace": func() { s.Namespace = given.Namespace },
		"release-name": func() { s.ReleaseName = given.ReleaseName }, "kube-version": func() { s.KubeVersion = given.KubeVersion },
		"api-versions": func() { s.APIVersions = given.APIVersions }, "plain-http": func() { s.PlainHTTP = given.PlainHTTP },
		"from": func() { s.From = given.From },
	}
	for _, flag := range flags {
		if change := changes[flag]; change != nil {
			change()
		}
	}
	return s, s.check(flags)
}

func (s Source) check(flags []string) error {
	kind, address := s.kind()
	switch {
	case kind == "":
		return errors.New("say what to import, with --git, --helm or --from")
	case kind == "git" && s.Ref == "":
		return errors.New("--git needs --ref: a tag, a branch, a commit or a range of versions")
	case s.From == standardInput && !slices.Contains(flags, "from"):
		return errors.New("it was imported from standard input, so give --from again")
	case strings.HasSuffix(*address, hiddenQuery):
		return fmt.Errorf("the query of its address is not recorded, so give --%s again", kind)
	case strings.HasSuffix(s.Repo, hiddenQuery):
		return errors.New("the query of its address is not recorded, so give --repo again")
	}
	for other, foreign := range flagsOf {
		if at := slices.IndexFunc(flags, func(flag string) bool { return slices.Contains(foreign, flag) }); other != kind && at >= 0 {
			return fmt.Errorf("--%s does not go with --%s", flags[at], kind)
		}
	}
	return nil
}

func isURL(address string) bool { return strings.Contains(address, "://") }

// localPath returns the address if it is a file or folder on this machine, or else nil.
func (s *Source) localPath() *string {
	_, address := s.kind()
	if _, err := os.Stat(*address); err != nil || s.Repo != "" || *address == standardInput {
		return nil
	}
	return address
}

// recorded returns the source as the package in dir stores it. A relative path starts from there, so that it holds in any checkout.
func (s Source) recorded(dir string) (string, error) {
	if local := s.localPath(); local != nil && !filepath.IsAbs(*local) {
		relative, err := filepath.Rel(realPath(dir), realPath(*local))
		if err != nil {
			return "", err
		}
		if *local = filepath.ToSlash(relative); !strings.HasPrefix(*local, "../") {
			*local = "./" + *local
		}
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(s.public())
	return strings.TrimSpace(text.String()), err
}

// realPath returns an absolute path with no link in it. The end of the path need not exist.
func realPath(name string) string {
	name, _ = filepath.Abs(name)
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		return resolved
	}
	if parent := filepath.Dir(name); parent != name {
		return filepath.Join(realPath(parent), filepath.Base(name))
	}
	return name
}

// sourceOf reads what recorded wrote.
func sourceOf(text, dir string) (s Source, err error) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&s); err != nil {
		return s, fmt.Errorf("%s: the annotation %s is damaged (%w); restore it from git", krm.KptfileName, sourceAnnotation, err)
	}
	if _, address := s.kind(); strings.HasPrefix(*address, "./") || strings.HasPrefix(*address, "../") {
		*address = filepath.Join(realPath(dir), *address)
		if relative, err := filepath.Rel(realPath("."), *address); err == nil {
			*address = "." + string(filepath.Separator) + relative
		}
	}
	return s, nil
}

// public returns the source without credentials.
func (s Source) public() Source {
	_, address := s.kind()
	*address, _ = cutSecrets(*address)
	s.Repo, _ = cutSecrets(s.Repo)
	return s
}

// cutSecrets returns an address without its credentials and its query, and the parts that it took out.
func cutSecrets(address string) (public string, parts []string) {
	public, secret := kptfile.CutCredentials(address)
	if secret != "" {
		_, password, _ := strings.Cut(secret, ":")
		parts = append(parts, secret, password)
	}
	if start, query, found := strings.Cut(public, "?"); found && isURL(public) {
		public, parts = start+hiddenQuery, append(parts, query)
	}
	return public, parts
}

// hideSecrets returns an error without the source's credentials, which git, helm and Go may repeat.
func (s Source) hideSecrets(err error) error {
	_, address := s.kind()
	text := err.Error()
	for _, given := range []string{*address, s.Repo} {
		public, parts := cutSecrets(given)
		text = strings.ReplaceAll(text, given, public)
		for _, secret := range parts {
			if secret != "" {
				text = strings.NewReplacer(secret+"@", secrets.Hidden+"@", secret+":***@", secrets.Hidden+"@", "?"+secret, hiddenQuery).Replace(text)
			}
		}
	}
	return errors.New(text)
}

// String names the source for people.
func (s Source) String() string {
	public := s.public()
	switch _, address := public.kind(); {
	case s.From == standardInput:
		return "standard input"
	case s.Repo != "":
		return s.Helm + " of " + public.Repo
	default:
		return *address
	}
}
