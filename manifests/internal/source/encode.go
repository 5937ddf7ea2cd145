package source

// This file takes the edits of derived files back to the files that they came from.

// EncodeChildren has each derived file that has changed encoded. Call it once, after all other edits.
func (e *Edits) EncodeChildren() error {
	deepest := 0
	for _, edited := range e.files {
		deepest = max(deepest, edited.file.depth())
	}
	// Encoding a file edits those above it, so the deepest go first.
	for depth := deepest; depth > 0; depth-- {
		if err := e.encodeAt(depth); err != nil {
			return err
		}
		if err := e.finishDepth(); err != nil {
			return err
		}
	}
	return nil
}

// Later is for an Encode that must see what the others do. It has finish called when all files of the same depth
// are encoded.
func (e *Edits) Later(finish func() error) { e.later = append(e.later, finish) }

func (e *Edits) encodeAt(depth int) error {
	for _, edited := range e.files {
		if edited.file.depth() != depth || !edited.file.Editable() {
			continue
		}
		content, err := edited.text()
		if err != nil {
			return err
		}
		if content == edited.file.Text {
			continue
		}
		if err := edited.file.Encode(content, e); err != nil {
			return err
		}
	}
	return nil
}

func (e *Edits) finishDepth() error {
	later := e.later
	e.later = nil
	for _, finish := range later {
		if err := finish(); err != nil {
			return err
		}
	}
	return nil
}

// depth counts the steps that lead to f from a file on disk.
func (f *File) depth() int {
	switch {
	case f.DecodedFrom != nil:
		return f.DecodedFrom.depth() + 1
	case f.InstalledBy != nil:
		return f.InstalledBy.File.depth() + 1
	case f.Rendered():
		return 1
	default:
		return 0
	}
}
