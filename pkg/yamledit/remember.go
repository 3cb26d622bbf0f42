package yamledit

import (
	"runtime"
	"strings"
	"sync/atomic"

	"github.com/jellydator/ttlcache/v3"
	"sigs.k8s.io/kustomize/kyaml/yaml"
)

const (
	firstBytesPerCore = 4 << 20
	roomPerTextByte   = 128
)

// memory holds parsed texts. A text that is too large for the others is kept by itself, because the
// steps of one variant read it in a row. A nil memory holds nothing.
type memory struct {
	// maxBytes may grow to ceiling.
	maxBytes, ceiling int
	usual             *ttlcache.Cache[string, parsed]
	lastLarge         atomic.Pointer[largeText]
}

type largeText struct {
	text   string
	parsed parsed
}

var remembered atomic.Pointer[memory]

// Remember makes the process keep the parsed form of the texts that it last read, in up to maxBytes of
// memory, and that of the last one that needs more. It is for a program that reads one upstream for
// many variants: a copy of the nodes costs a twentieth of a parse. No result changes. Zero turns it off.
func Remember(maxBytes int) {
	if maxBytes == 0 {
		remembered.Store(nil)
		return
	}
	remembered.Store(newMemory(min(maxBytes, runtime.GOMAXPROCS(0)*firstBytesPerCore), maxBytes))
}

func newMemory(maxBytes, ceiling int) *memory {
	// Most texts are read a few times in a row and never again, so a cache that admits by frequency would miss them.
	return &memory{maxBytes: maxBytes, ceiling: ceiling, usual: ttlcache.New(
		ttlcache.WithMaxCost(uint64(maxBytes), func(item ttlcache.CostItem[string, parsed]) uint64 { return uint64(cost(item.Key, item.Value)) }),
	)}
}

// MakeRoom lets Remember keep a few versions of a package with so much text. Without that it
// keeps little, since the garbage collector goes through all of it again and again.
func MakeRoom(textBytes int) {
	if m := remembered.Load(); m != nil && m.maxBytes < min(m.ceiling, textBytes*roomPerTextByte) {
		remembered.CompareAndSwap(m, newMemory(min(m.ceiling, 2*textBytes*roomPerTextByte), m.ceiling))
	}
}

// cost estimates the bytes that a text and its nodes take.
func cost(text string, p parsed) int {
	const nodeBytes = 170
	return 2*len(text) + nodeBytes*p.nodes
}

func (m *memory) get(text string) (parsed, bool) {
	if m == nil {
		return parsed{}, false
	}
	if len(text) <= m.maxBytes {
		if item := m.usual.Get(text); item != nil {
			return item.Value(), true
		}
	}
	if last := m.lastLarge.Load(); last != nil && last.text == text {
		return last.parsed, true
	}
	return parsed{}, false
}

func (m *memory) put(text string, p parsed) {
	// The text may be a small part of a large one, which must not be kept.
	text = strings.Clone(text)
	if cost(text, p) <= m.maxBytes {
		m.usual.Set(text, p, ttlcache.NoTTL)
	} else {
		m.lastLarge.Store(&largeText{text, p})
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
	recent := remembered.Load()
	if known, shared = recent.get(text); shared {
		return known, true, nil
	}
	documents, err := decodeDocuments(text)
	if recent == nil || documents == nil {
		return parsed{documents: documents}, false, err
	}
	known = newParsed(documents)
	recent.put(text, known)
	return known, true, nil
}

// rememberSwapped saves the next reader a parse of the file's text, if swapped words are all that has changed in it.
func (f *File) rememberSwapped(text string) {
	recent := remembered.Load()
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
		recent.put(text, newParsed(documents))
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
