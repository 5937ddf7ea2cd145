package fields

import "strings"

// argument is one word of a command line, or one item of a list.
type argument struct {
	*walker
	word piece
	// flag is the flag or name that stands before the word, or "".
	flag string
	// assignment is nil unless the word is NAME=VALUE.
	assignment *assignment

	// The rules set these: the word as an entry, and the flag that it is for the word after it.
	entry    entry
	nextFlag string
}

// assignment is NAME=VALUE, without any quotes around the value.
type assignment struct {
	name  string
	value piece
}

// argumentRules find the name that a word stands under. The first that applies decides.
var argumentRules = []searchRule[*argument]{
	{
		name:   "assignment-after-image-flag",
		reason: "In --image NAME=REF, the flag says what the value is, and the name only which one.",
		when:   (*argument).isAssignmentAfterImageFlag,
		then:   func(a *argument) { a.entry = a.newEntry(a.flag, a.assignment.value, flagEntry) },
		example: example{
			input: `args: [--image, proxy=acme/proxy]`,
			image: "docker.io/acme/proxy:latest",
		},
	},
	{
		name:    "assignment",
		reason:  "--NAME=VALUE and NAME=VALUE carry their own name.",
		when:    (*argument).isAssignment,
		then:    func(a *argument) { a.entry = a.newEntry(a.assignment.name, a.assignment.value, flagEntry) },
		example: example{input: `args: [--proxy-image=acme/proxy]`, image: "docker.io/acme/proxy:latest"},
	},
	{
		name:   "flag",
		reason: "A flag has no value of its own, and names the word after it.",
		when:   func(a *argument) bool { return strings.HasPrefix(a.word.text, "-") && !isText(a.word.text) },
		then: func(a *argument) {
			a.entry = a.newEntry("", a.word.slice(0, 0), flagEntry)
			a.nextFlag = a.word.text
		},
		example: example{input: `args: [-proxy-image, acme/proxy]`, image: "docker.io/acme/proxy:latest"},
	},
	{
		name:    "value-of-flag",
		reason:  "The word after a flag is its value.",
		when:    func(a *argument) bool { return a.flag != "" },
		then:    func(a *argument) { a.entry = a.newEntry(a.flag, a.word, flagEntry) },
		example: example{input: `args: [--image, "shop:blue"]`, image: "docker.io/library/shop:blue"},
	},
	{
		name:    "item",
		reason:  "Any other word has no name, so its shape or its list's key must show that it is an image.",
		when:    always[*argument],
		then:    func(a *argument) { a.entry = a.newEntry("", a.word, itemEntry) },
		example: example{input: `args: [pull, "acme/shop:1.2"]`, image: "docker.io/acme/shop:1.2"},
	},
}

// readArgument reads one word, given the flag before it.
func (w *walker) readArgument(word piece, flag string) *argument {
	assigned := splitAssignment(word)
	// Of --set=image=nginx, the name that counts is the last.
	if assigned != nil && w.assignsPartOfImage(assigned.value.text) {
		return w.readArgument(assigned.value, "")
	}
	a := &argument{walker: w, word: word, flag: flag, assignment: assigned}
	applyFirst(argumentRules, a)
	return a
}

// splitAssignment returns nil for a word that is not NAME=VALUE.
func splitAssignment(word piece) *assignment {
	name, _, found := strings.Cut(word.text, "=")
	if !found || strings.ContainsAny(name, " \n{$\"") {
		return nil
	}
	return &assignment{name: name, value: unquote(word.from(len(name) + len("=")))}
}

func unquote(p piece) piece {
	last := len(p.text) - 1
	if last < 1 || p.text[0] != p.text[last] {
		return p
	}
	if p.text[0] != '"' && p.text[0] != '\'' {
		return p
	}
	return p.slice(1, last)
}

// assignsPartOfImage reports whether text is one NAME=VALUE whose name has a role.
func (w *walker) assignsPartOfImage(text string) bool {
	name, _, found := strings.Cut(text, "=")
	if !found || strings.ContainsAny(text, ", \n") {
		return false
	}
	return !isText(name) && w.keyOf(name).role != noRole
}

// isAssignment tells one assignment from a script that starts with one.
func (a *argument) isAssignment() bool {
	if a.assignment == nil {
		return false
	}
	isFlag := strings.HasPrefix(a.assignment.name, "-")
	return isFlag || !strings.ContainsAny(a.assignment.value.text, " \n")
}

func (a *argument) isAssignmentAfterImageFlag() bool {
	if !a.isAssignment() {
		return false
	}
	return a.keyOf(a.flag).speaksOfReference() && a.keyOf(a.assignment.name).role == noRole
}
