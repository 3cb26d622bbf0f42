package record

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"io"
	"maps"
	"path"
	"strings"

	"github.com/pkgvar/pkgvar/internal/archive"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
	"github.com/pkgvar/pkgvar/pkg/mutate"
)

const (
	// ImportDir holds what the next import needs. It stays in the catalog: no variant gets it.
	ImportDir   = filePrefix + "import/"
	releaseFile = ImportDir + "release"
	// The attributes keep the packed release out of the diffs that people read, and line endings as they are.
	attributesFile = ImportDir + ".gitattributes"
	attributes     = "* -text\nrelease -diff linguist-generated\n"
)

// Import is what an imported package keeps for the next import, since its source may be gone by then.
type Import struct {
	// Release is the package as it was imported, before its owner changed anything.
	Release krm.Files
	// Values are the texts of Helm's values files, in order.
	Values []string
}

// ValuesFile names one of Import.Values. It does not end like a file that a delivery agent would apply, or a function would read.
func ValuesFile(index int) string {
	if index == 0 {
		return ImportDir + "values.txt"
	}
	return fmt.Sprintf("%svalues-%d.txt", ImportDir, index+1)
}

// isImportFile holds for the files of a subpackage's import too.
func isImportFile(name string) bool { return strings.Contains("/"+name, "/"+ImportDir) }

// WithoutImport returns a package's files without those of its own import.
func WithoutImport(files krm.Files) krm.Files {
	kept := make(krm.Files, len(files))
	for name, text := range files {
		if !strings.HasPrefix(name, ImportDir) {
			kept[name] = text
		}
	}
	return kept
}

// ImportedValues returns Import.Values of a package.
func ImportedValues(files krm.Files) (values []string, err error) {
	for text, found := files[ValuesFile(0)]; found; text, found = files[ValuesFile(len(values))] {
		values = append(values, text)
	}
	// The next write would drop any other file.
	others := files.Clone()
	for i := range values {
		delete(others, ValuesFile(i))
	}
	for _, name := range others.Paths() {
		if strings.HasPrefix(name, ImportDir) && name != releaseFile && name != attributesFile {
			return nil, fmt.Errorf("%s would not be read: remove it, or name it %s", name, path.Base(ValuesFile(len(values))))
		}
	}
	return values, nil
}

// ImportedRelease returns Import.Release of a package. The values of its Secrets are taken from the package, or from the next release.
func ImportedRelease(files, next krm.Files) (krm.Files, error) {
	release, err := unpack(files[releaseFile])
	if err != nil {
		return nil, fmt.Errorf("%s is missing or damaged (%w), so your changes cannot be told from the release's; restore it from git", releaseFile, err)
	}
	known := secretsIn(files, func() (resources []mutate.Templated) {
		for _, text := range next {
			resources = append(resources, mutate.Templated{YAML: text})
		}
		return resources
	})
	for name, text := range release {
		// Hiding a value may lay a file out anew, so one that is known as a whole is taken as it is.
		switch {
		case !mayHoldSecret(name, text):
		case withoutSecrets(next[name]) == text:
			release[name] = next[name]
		case withoutSecrets(files[name]) == text:
			release[name] = files[name]
		default:
			release[name] = known.fillIn(text)
		}
	}
	return release, nil
}

func mayHoldSecret(name, text string) bool {
	return (kpt.IsYAML(name) || kpt.IsJSON(name)) && strings.Contains(text, "Secret") && !kpt.IsEncrypted(text)
}

// WriteTo returns files with this import in place of the one that the stored package has.
func (i Import) WriteTo(files, stored krm.Files) (krm.Files, error) {
	release := krm.Files{}
	for name, text := range i.Release {
		// The owner may seal or delete a Secret, and must not be left with a copy that no scanner finds.
		if mayHoldSecret(name, text) {
			text = withoutSecrets(text)
		}
		release[name] = text
	}
	// Another version of Go may compress the same release to other bytes.
	packed := stored[releaseFile]
	if was, err := unpack(packed); err != nil || !maps.Equal(was, release) {
		if packed, err = pack(release); err != nil {
			return nil, err
		}
	}
	written := WithoutImport(files)
	written[releaseFile], written[attributesFile] = packed, attributes
	for index, text := range i.Values {
		written[ValuesFile(index)] = text
	}
	return written, nil
}

// pack returns an archive in base64, since Porch changes only packages of text.
func pack(files krm.Files) (string, error) {
	packed, err := archive.Pack(files, nil)
	return base64.StdEncoding.EncodeToString([]byte(packed)) + "\n", err
}

func unpack(text string) (krm.Files, error) {
	zip, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(text)))
	if err != nil {
		return nil, err
	}
	// Reading to the end checks gzip's sum.
	data, err := io.ReadAll(io.LimitReader(zip, archive.MaxBytes))
	if err != nil {
		return nil, err
	}
	files := krm.Files{}
	err = archive.Walk(bytes.NewReader(data), func(header *tar.Header, content io.Reader) error {
		file, err := io.ReadAll(io.LimitReader(content, krm.MaxFileBytes+1))
		files[header.Name] = string(file)
		return err
	})
	if err != nil {
		return nil, err
	}
	return files, krm.CheckLimits(files)
}
