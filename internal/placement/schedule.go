package placement

import (
	"slices"
	"strconv"
)

// Answer is whether a pod can land on a node. The lesser of two is their "and", the greater their "or".
type Answer int

// The answers. Possibly means that it depends on what the inputs do not tell.
const (
	No Answer = iota
	Possibly
	Yes
)

func answer(yes bool) Answer {
	if yes {
		return Yes
	}
	return No
}

// LandsOn reports whether the scheduler may put the pod on a node.
func (p *Pod) LandsOn(node Node) Answer {
	if slices.ContainsFunc(node.taints, p.repelledBy) {
		return No
	}
	result := Yes
	if p.unknownClass {
		result = Possibly
	}
	if p.nodeName != "" {
		result = min(result, node.matchesName(equals("metadata.name", p.nodeName)))
	}
	for _, selector := range p.selectors {
		for label, value := range selector {
			result = min(result, node.matchesLabel(equals(label, value)))
		}
	}
	if p.affinity != nil {
		result = min(result, p.affinity.selects(node))
	}
	return result
}

type taint struct{ Key, Value, Effect string }

type toleration struct{ Key, Operator, Value, Effect string }

// passingTaints are those that the control plane adds and takes off again.
var passingTaints = []string{
	"node.kubernetes.io/not-ready",
	"node.kubernetes.io/unreachable",
	"node.kubernetes.io/unschedulable",
	"node.kubernetes.io/out-of-service",
	"node.kubernetes.io/network-unavailable",
	"node.kubernetes.io/disk-pressure",
	"node.kubernetes.io/memory-pressure",
	"node.kubernetes.io/pid-pressure",
	"node.cloudprovider.kubernetes.io/uninitialized",
	"node.cloudprovider.kubernetes.io/shutdown",
}

func (p *Pod) repelledBy(t taint) bool {
	onlyPreference := t.Effect == "PreferNoSchedule"
	temporary := slices.Contains(passingTaints, t.Key)
	skipsScheduler := p.nodeName != "" && t.Effect == "NoSchedule"
	if onlyPreference || temporary || skipsScheduler {
		return false
	}
	return !slices.ContainsFunc(p.tolerations, t.toleratedBy)
}

func (t taint) toleratedBy(given toleration) bool {
	effectFits := given.Effect == "" || given.Effect == t.Effect
	keyFits := given.Key == "" || given.Key == t.Key
	valueFits := given.Operator == "Exists" || given.Value == t.Value
	return effectFits && keyFits && valueFits
}

// nodeSelector is a pod's required node affinity. A node must satisfy one of its terms.
type nodeSelector struct {
	Terms []nodeSelectorTerm `yaml:"nodeSelectorTerms"`
}

func (s nodeSelector) selects(node Node) Answer {
	result := No
	for _, term := range s.Terms {
		result = max(result, term.selects(node))
	}
	return result
}

// nodeSelectorTerm selects the nodes that meet all of its requirements. An empty term selects none.
type nodeSelectorTerm struct {
	Expressions []requirement `yaml:"matchExpressions"`
	Fields      []requirement `yaml:"matchFields"` // Kubernetes allows only metadata.name
}

func (t nodeSelectorTerm) selects(node Node) Answer {
	if len(t.Expressions) == 0 && len(t.Fields) == 0 {
		return No
	}
	result := Yes
	for _, expression := range t.Expressions {
		result = min(result, node.matchesLabel(expression))
	}
	for _, field := range t.Fields {
		result = min(result, node.matchesName(field))
	}
	return result
}

func (n Node) standsForAny() bool { return n.Name == "" }

func (n Node) matchesName(r requirement) Answer {
	if n.standsForAny() {
		return Possibly
	}
	return r.holds(n.Name, true)
}

func (n Node) matchesLabel(r requirement) Answer {
	value, present := n.labels[r.Key]
	if !present && n.mayHaveUnseen(r.Key) {
		return Possibly
	}
	return r.holds(value, present)
}

// mayHaveUnseen reports whether the node may have a label that the inputs do not show. Of a node that stands
// for any, only the platform is known: Windows is never in the control plane, and Linux has no Windows build.
func (n Node) mayHaveUnseen(label string) bool {
	if !n.standsForAny() {
		return false
	}
	if n.Windows() {
		return !slices.Contains(controlPlaneLabels, label)
	}
	return label != BuildLabel
}

// requirement is a condition on one label or field of a node.
type requirement struct {
	Key, Operator string
	Values        []string
}

func equals(key, value string) requirement {
	return requirement{Key: key, Operator: "In", Values: []string{value}}
}

func (r requirement) holds(value string, present bool) Answer {
	listed := present && slices.Contains(r.Values, value)
	switch r.Operator {
	case "In":
		return answer(listed)
	case "NotIn":
		return answer(!listed)
	case "Exists":
		return answer(present)
	case "DoesNotExist":
		return answer(!present)
	case "Gt", "Lt":
		return answer(r.holdsForNumber(value))
	}
	return Possibly
}

// holdsForNumber applies Gt or Lt, which hold only between two integers.
func (r requirement) holdsForNumber(value string) bool {
	number, err := strconv.Atoi(value)
	if err != nil || len(r.Values) != 1 {
		return false
	}
	limit, err := strconv.Atoi(r.Values[0])
	if err != nil {
		return false
	}
	if r.Operator == "Gt" {
		return number > limit
	}
	return number < limit
}
