package yamledit

import (
	"sync/atomic"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/internal/once"
)

const maxRememberedTexts = 1024

var remembered atomic.Pointer[once.Recent[parsed]]

// Remember makes the process keep the parsed form of the texts that it last read, up to maxBytes of
// text, which take about fifteen times that. It is for a program that reads one upstream for
// many variants: a copy of the nodes costs a twentieth of a parse. No result changes. Zero turns it off.
func Remember(maxBytes int) {
	if maxBytes == 0 {
		remembered.Store(nil)
		return
	}
	remembered.Store(once.NewRecent[parsed](maxRememberedTexts, maxBytes))
}

// parsed is a text's documents. Only copies of them are handed out.
type parsed struct {
	documents []*yaml.Node
	nodes     int
}

func newParsed(documents []*yaml.Node) parsed {
	p := parsed{documents: documents}
	for _, document := range documents {
		walk(document, func(*yaml.Node) { p.nodes++ })
	}
	return p
}

func (p parsed) copy() []*yaml.Node {
	c := copier{nodes: make([]yaml.Node, p.nodes), pointers: make([]*yaml.Node, p.nodes)}
	return c.copyAll(p.documents)
}

func parseDocuments(text string) ([]*yaml.Node, error) {
	recent := remembered.Load()
	if recent == nil || !recent.Fits(text) {
		return decodeDocuments(text)
	}
	known, found := recent.Get(text)
	if !found {
		documents, err := decodeDocuments(text)
		if err != nil || documents == nil {
			return nil, err
		}
		known = newParsed(documents)
		recent.Put(text, known)
	}
	return known.copy(), nil
}

// rememberSwapped saves the next reader a parse of the file's text, if swapped words are all that has changed in it.
func (f *File) rememberSwapped(text string) {
	recent := remembered.Load()
	if recent == nil || !f.whole || !recent.Fits(text) {
		return
	}
	documents, swapped := make([]*yaml.Node, len(f.documents)), false
	for i, d := range f.documents {
		if d.opened == nil {
			return
		}
		documents[i], swapped = new(*d.opened), swapped || d.swapped
		documents[i].Content = []*yaml.Node{d.root}
	}
	if swapped {
		recent.Put(text, newParsed(documents))
	}
}

// copier copies nodes into memory that it has allocated at once.
type copier struct {
	nodes    []yaml.Node
	pointers []*yaml.Node
	anchored map[*yaml.Node]*yaml.Node
}

func (c *copier) copyAll(originals []*yaml.Node) []*yaml.Node {
	count := len(originals)
	nodes, pointers := c.nodes[:count], c.pointers[:count:count]
	c.nodes, c.pointers = c.nodes[count:], c.pointers[count:]
	for i, original := range originals {
		n := &nodes[i]
		*n, pointers[i] = *original, n
		if n.Anchor != "" {
			if c.anchored == nil {
				c.anchored = map[*yaml.Node]*yaml.Node{}
			}
			c.anchored[original] = n
		}
		if n.Alias != nil {
			n.Alias = c.anchored[n.Alias]
		}
		if len(n.Content) > 0 {
			n.Content = c.copyAll(n.Content)
		}
	}
	return pointers
}
