package source

// Setting is the Place of an image that an operator works out, and that no text names.
type Setting interface {
	Place
	// Change says what would make a move, for an owner that cannot edit the object.
	Change(move *Move) Change
}

// Change is a value for a variable or a flag of an operator's container, or for a field of an object.
type Change struct {
	Variable string
	Flag     string // with its dashes
	Field    []string
	Value    string
}
