package ir

// Stage is a part of a program that the runtime starts with a call of its own.
// Later stages may use the values of earlier ones.
type Stage struct {
	Name    string
	Assigns []Assign
}

// Program is what the passes transform.
type Program []Stage

// Roots returns the assigned values, stage by stage.
func (p Program) Roots() []*Node {
	var roots []*Node
	for _, stage := range p {
		for _, assign := range stage.Assigns {
			roots = append(roots, assign.Value)
		}
	}
	return roots
}

// Nodes returns the nodes that the program needs, each after its arguments.
func (p Program) Nodes() []*Node { return Reachable(p.Roots()...) }

// Uses counts how often each node is an argument or is assigned.
func (p Program) Uses() map[*Node]int {
	uses := map[*Node]int{}
	for _, n := range p.Nodes() {
		for _, arg := range n.Sources() {
			uses[arg]++
		}
	}
	for _, root := range p.Roots() {
		uses[root]++
	}
	return uses
}

// Rule builds in g the replacement of old, whose arguments have been replaced by args.
// It returns nil to keep the node.
type Rule func(g *Graph, old *Node, args []*Node) *Node

// Rewrite copies the program into a new graph through rule, which drops dead and repeated nodes.
func (p Program) Rewrite(rule Rule) Program {
	g := NewGraph()
	replaced := map[*Node]*Node{}
	for _, old := range p.Nodes() {
		replaced[old] = g.Replace(old, replaced, rule)
	}
	return p.Substitute(replaced)
}

// Substitute returns the program with each assigned value looked up in replaced, whose cycles it closes.
func (p Program) Substitute(replaced map[*Node]*Node) Program {
	Relink(replaced)
	result := make(Program, len(p))
	for i, stage := range p {
		result[i].Name = stage.Name
		for _, assign := range stage.Assigns {
			result[i].Assigns = append(result[i].Assigns, Assign{assign.To, replaced[assign.Value]})
		}
	}
	return result
}
