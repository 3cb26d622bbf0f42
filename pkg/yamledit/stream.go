package yamledit

import (
	"errors"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/yamledit/charset"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// AppendDocument adds root as the last document, in the style of the one before.
func (f *File) AppendDocument(root *yaml.Node) error {
	if err := checkWritable(root, 1); err != nil {
		return err
	}
	st, lead := defaultStyle(f.lineBreak), ""
	last := len(f.documents) - 1
	if last >= 0 {
		st, lead = f.documents[last].newPatch(nil, f.lineBreak).style, "---"+f.lineBreak
		st.json = false
	} else if comments := charset.Body(f.preamble); comments != "" && isUnterminated(comments) {
		lead = f.lineBreak
	}
	added := &document{text: lead + st.document(yamlnode.Resolve(root)), firstLine: 1}
	if added.root = parseAs(added.text, root); added.root == nil {
		return errors.New("the document cannot be written as YAML: it has a duplicate or overlong key")
	}
	return f.add(added)
}

// Extract returns one document, which must exist, as a File of its own. Its nodes keep their lines.
func (f *File) Extract(doc int) *File {
	return &File{lineBreak: f.lineBreak, documents: []*document{new(*f.documents[doc])}}
}

// AppendCopy adds a document of another file as the last one, with its text.
func (f *File) AppendCopy(from *File, doc int) error {
	if err := from.check(doc); err != nil {
		return err
	}
	source := from.documents[doc]
	text := source.text
	if marker, found := source.marker(from.lineBreak); found && marker.end-marker.start > len("---") {
		text = text[:marker.start] + text[marker.end:]
	}
	if len(f.documents) > 0 {
		text = "---" + from.lineBreak + text
	}
	added := &document{text: strings.ReplaceAll(text, from.lineBreak, f.lineBreak), firstLine: 1}
	if added.root = parseAs(added.text, source.root); added.root == nil || len(f.documents) == 0 && charset.Body(f.preamble) != "" {
		return f.AppendDocument(source.root)
	}
	return f.add(added)
}

func (f *File) add(added *document) error {
	if last := len(f.documents) - 1; last >= 0 && isUnterminated(f.documents[last].text) {
		if err := f.documents[last].terminate(f.lineBreak); err != nil {
			return err
		}
	}
	f.documents = append(f.documents, added)
	return nil
}

// terminate ends the text with a line break, without changing its meaning.
func (d *document) terminate(lineBreak string) error {
	p := d.newPatch(nil, lineBreak)
	if p.endsInOpenScalar(d.root) {
		p.closeScalar(lastLeaf(d.root))
	}
	p.endWithLineBreak = true
	if !d.adopt(p.result(), d.root) {
		return errors.New("a document cannot be added until the text ends with a line break")
	}
	return nil
}

// RemoveDocument removes a document with its comments; later ones move up by one.
// Comments above the first `---` are the file's, and stay.
func (f *File) RemoveDocument(doc int) error {
	if err := f.check(doc); err != nil {
		return err
	}
	removed := f.documents[doc]
	f.documents, f.whole = slices.Delete(f.documents, doc, doc+1), false
	if doc > 0 || len(f.documents) == 0 {
		return nil
	}
	next := f.documents[0]
	if marker, found := removed.marker(f.lineBreak); found {
		f.preamble += removed.text[:marker.start]
	} else if marker, found := next.marker(f.lineBreak); found && marker.end-marker.start > len("---") && !isOmitted(next.root) {
		next.text = next.text[marker.end:] // the file did not open with `---`, and still does not
		next.firstLine++
	}
	return nil
}

// marker returns the `---` that opens the document, with its line break if it is alone on
// its line. It returns false if the document has none.
func (d *document) marker(lineBreak string) (span, bool) {
	s := d.newPatch(nil, lineBreak).source
	start := s.nextToken(0)
	end := start + len("---")
	if !strings.HasPrefix(s.text[start:], "---") || !isSpace(rune(s.at(end))) {
		return span{}, false
	}
	if s.skipBlanks(end) == s.lineEnd(end) {
		end = min(s.nextLine(end), len(d.text))
	}
	return span{start, end}, true
}
