// Package cycle finds variants that derive from each other in a ring.
package cycle

// Through returns a chain that begins with start, in which each node leads to the one after it and the last
// back to start. It is nil if there is none, even if start leads into a cycle of other nodes.
// It asks next once for each node that start leads to.
func Through[Node comparable](start Node, next func(Node) ([]Node, error)) ([]Node, error) {
	visited := map[Node]bool{}
	var extend func(chain []Node) ([]Node, error)
	extend = func(chain []Node) ([]Node, error) {
		successors, err := next(chain[len(chain)-1])
		if err != nil {
			return nil, err
		}
		for _, node := range successors {
			if node == start {
				return chain, nil
			}
			if visited[node] {
				continue
			}
			visited[node] = true
			if found, err := extend(append(chain, node)); err != nil || found != nil {
				return found, err
			}
		}
		return nil, nil
	}
	return extend([]Node{start})
}
