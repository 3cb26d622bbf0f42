package porchdouble

import (
	"fmt"
	"path"
	"strings"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/krm"
)

// content is the tree of one commit. It never changes, so revisions share it.
type content struct {
	files   krm.Files
	kptfile mirror
}

func newContent(files krm.Files) (*content, error) {
	kptfile, err := decodeKptfile(files[krm.KptfileName])
	if err != nil {
		return nil, fmt.Errorf("fn.render: pkg /:\n\tpkg.read: error reading Kptfile at \"/\": %w", err)
	}
	return &content{files: files, kptfile: mirrorOf(kptfile)}, nil
}

// asJSONString returns text as it arrives in JSON, where each byte that is not UTF-8 becomes U+FFFD.
func asJSONString(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	return string([]rune(text))
}

func isYAML(name string) bool {
	extension := path.Ext(name)
	return extension == ".yaml" || extension == ".yml" || path.Base(name) == krm.KptfileName
}

// reserialise returns the files in Porch's formatting. To save time it skips those that are stored already.
func reserialise(sent, stored krm.Files) (krm.Files, error) {
	files := sent.Clone()
	for _, name := range sent.Paths() {
		if old, ok := stored[name]; !isYAML(name) || (ok && old == sent[name]) {
			continue
		}
		if err := rewrite(files, name, func(documents []*yaml.RNode) ([]*yaml.RNode, error) {
			return documents, inheritComments(documents, stored)
		}); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// rewrite passes the documents of a file through filter. A file with none left is removed.
func rewrite(files krm.Files, name string, filter kio.FilterFunc) error {
	reader := kio.ByteReader{Reader: strings.NewReader(files[name]), OmitReaderAnnotations: true, DisableUnwrapping: true}
	documents, err := reader.Read()
	if err != nil {
		return err
	}
	if documents, err = filter(documents); err != nil {
		return err
	}
	if len(documents) == 0 {
		delete(files, name)
		return nil
	}
	var text strings.Builder
	if err := (kio.ByteWriter{Writer: &text}).Write(documents); err != nil {
		return err
	}
	files[name] = text.String()
	return nil
}
