package yamledit

import (
	"math"
	"sync/atomic"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/internal/once"
)

const maxRememberedTexts = 1024

// memory keeps a text that is too large for the others by itself, because the steps of one variant
// read it in a row.
type memory struct{ usual, large *once.Recent[parsed] }

var remembered atomic.Pointer[memory]

// Remember makes the process keep the parsed form of the texts that it last read, up to maxBytes of
// text and the last one that is larger. They take about fifteen times their size. It is for a program
// that reads one upstream for many variants: a copy of the nodes costs a twentieth of a parse.
// No result changes. Zero turns it off.
func Remember(maxBytes int) {
	if maxBytes == 0 {
		remembered.Store(nil)
		return
	}
	remembered.Store(&memory{usual: once.NewRecent[parsed](maxRememberedTexts, maxBytes), large: once.NewRecent[parsed](1, math.MaxInt)})
}

// recentFor returns where a text is remembered, or nil if none is.
func recentFor(text string) *once.Recent[parsed] {
	switch m := remembered.Load(); {
	case m == nil:
		return nil
	case m.usual.Fits(text):
		return m.usual
	default:
		return m.large
	}
}

// parsed is a text's documents. A File, which changes no node, shares them; other readers get copies.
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

// parseDocuments returns nodes that are the caller's own.
func parseDocuments(text string) ([]*yaml.Node, error) {
	known, shared, err := recall(text)
	if shared {
		return known.copy(), nil
	}
	return known.documents, err
}

// recall parses a text unless it is remembered. Nobody may change nodes that are shared.
func recall(text string) (known parsed, shared bool, err error) {
	recent := recentFor(text)
	if recent != nil {
		if known, shared = recent.Get(text); shared {
			return known, true, nil
		}
	}
	documents, err := decodeDocuments(text)
	if recent == nil || documents == nil {
		return parsed{documents: documents}, false, err
	}
	known = newParsed(documents)
	recent.Put(text, known)
	return known, true, nil
}

// rememberSwapped saves the next reader a parse of the file's text, if swapped words are all that has changed in it.
func (f *File) rememberSwapped(text string) {
	recent := recentFor(text)
	if recent == nil || !f.whole {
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
