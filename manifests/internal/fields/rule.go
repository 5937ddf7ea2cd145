package fields

// searchRule is one decision about a subject of type S, such as a value or a map.
type searchRule[S any] struct {
	name   string
	reason string
	// when reports whether the rule applies. It changes nothing.
	when    func(S) bool
	then    func(S)
	example example
}

// partRule is one place in which a part of a split image may be written.
type partRule struct {
	name   string
	reason string
	// find returns the part, or nil if it is not in this place.
	find    func(*assembly) *piece
	example example
}

// example is an input that a rule decides, and everything that a search of it gives.
type example struct {
	// input is YAML.
	input string
	// image is the one image that is listed, in full, or "" for none.
	image string
	// certain is the confidence in that image. Otherwise it is likely.
	certain bool
	// gap is a part of the one gap that is given, or "" for none.
	gap string
}

// applyFirst applies the first rule that fits the subject, and reports whether there was one.
func applyFirst[S any](rules []searchRule[S], subject S) bool {
	for i := range rules {
		if rules[i].when(subject) {
			rules[i].then(subject)
			return true
		}
	}
	return false
}

// applyAll applies every rule that fits the subject.
func applyAll[S any](rules []searchRule[S], subject S) {
	for i := range rules {
		if rules[i].when(subject) {
			rules[i].then(subject)
		}
	}
}

// findPart returns what the first rule to find anything finds, or nil.
func findPart(rules []partRule, a *assembly) *piece {
	for i := range rules {
		if part := rules[i].find(a); part != nil {
			return part
		}
	}
	return nil
}

// always is the condition of a list's last rule, which takes whatever is left.
func always[S any](S) bool { return true }

// ignore is the action of a rule that only keeps its subject from the rules after it.
func ignore[S any](S) {}
