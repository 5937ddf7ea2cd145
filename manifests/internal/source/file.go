package source

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/text"
	"github.com/airgap-tools/airgap/mirror/record"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// Input is a file or folder, with the names that it goes by.
type Input struct {
	Path string // as this host reaches it
	Name string // relative to the input given, with slashes
	Out  string // where it goes under an output folder
	// Given is set for what the user named, as against what lay in a folder.
	Given bool
	// Prefix goes before Name in an origin, where the names of several inputs could be the same.
	Prefix string
	// InChart is set for what lies in a chart's folder and is no part of the chart.
	InChart bool
	// Outside is set for what an input leads to and the user did not name, which a rewrite must not change.
	Outside bool
	// Fetched is set for what came from another source. Its Path is in the cache, and means nothing to the user.
	Fetched bool
}

// Alone returns the input at a path that is named by its last part, as one in no input folder is.
func Alone(path string) Input {
	name := filepath.Base(path)
	return Input{Path: path, Name: name, Out: name}
}

// Relative returns the input at another path, named in the same way as in.
func (in Input) Relative(target string) Input {
	relative, err := filepath.Rel(in.Path, target)
	if err != nil {
		return Alone(target)
	}
	return Input{
		Path:    target,
		Name:    path.Join(in.Name, filepath.ToSlash(relative)),
		Out:     filepath.Join(in.Out, relative),
		Prefix:  in.Prefix,
		InChart: in.InChart,
		Outside: in.Outside,
		Fetched: in.Fetched,
	}
}

// Child returns the input with a name in the folder in.
func (in Input) Child(name string) Input { return in.Relative(filepath.Join(in.Path, name)) }

// Parent returns the folder that holds in.
func (in Input) Parent() Input { return in.Relative(filepath.Dir(in.Path)) }

// Label returns the path as messages show it.
func (in Input) Label() string {
	if in.Path == Stdin {
		return "stdin"
	}
	if in.Fetched {
		return in.FullName()
	}
	return in.Path
}

// FullName returns the name by which a bundle records the input.
func (in Input) FullName() string {
	if in.Prefix == "" {
		return in.Name
	}
	return path.Join(in.Prefix, in.Name)
}

// Whole returns the input as a place with no line.
func (in Input) Whole() record.Origin { return record.Origin{File: in.FullName(), Path: in.Label()} }

// Base returns the last part of the path.
func (in Input) Base() string { return filepath.Base(in.Path) }

// Ext returns the extension of the name, in lower case.
func (in Input) Ext() string { return strings.ToLower(filepath.Ext(in.Path)) }

// NamedAsDocument reports whether the name promises YAML or JSON.
func (in Input) NamedAsDocument() bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, in.Ext())
}

var listEndings = []string{"", ".txt", ".list", ".lst", ".csv", ".tsv", ".md"}

// NamedAsImageList reports whether the name promises a list of images.
func (in Input) NamedAsImageList() bool {
	return strings.Contains(strings.ToLower(in.Base()), "image") && slices.Contains(listEndings, in.Ext())
}

// File is an input file, or text that was derived from some. A derived file knows how an edit gets back.
type File struct {
	Input
	Text     string
	Encoding text.Encoding
	Binary   bool

	// Owner is set if the file was rendered. Its images move through the owner.
	Owner Owner
	// InstalledBy is set if it was rendered for an installer.
	InstalledBy *Installer
	// Line is where the thing that was rendered stands in the Input, if it is known. Template is a chart's file.
	Line     int
	Template string
	// DecodedFrom is set if the file was decoded from another.
	DecodedFrom *File
	// OuterLine, if set, returns the line of DecodedFrom that holds one of this file's.
	OuterLine func(line int) int
	// Encode takes an edited text back to the files that it was decoded or rendered from. A chart's output has none.
	Encode func(text string, edits *Edits) error
}

// Flag returns a file that stands for a flag, as the origin of the images that the flag adds.
func Flag(name string) *File { return &File{Input: Input{Path: name, Name: name}} }

// Rendered reports whether the file is the output of a chart or a kustomization.
func (f *File) Rendered() bool { return f.Owner != nil }

// Editable reports whether an edit of the file can reach one that a rewrite writes.
func (f *File) Editable() bool {
	switch {
	case f.DecodedFrom != nil:
		return f.Encode != nil && f.DecodedFrom.Editable()
	case f.Rendered():
		return f.Encode != nil
	default:
		return !f.Outside && !f.Encrypted()
	}
}

// Outermost returns the file that f was decoded from in any number of steps, or f itself.
func (f *File) Outermost() *File {
	if f.DecodedFrom == nil {
		return f
	}
	return f.DecodedFrom.Outermost()
}

// Within names a file that stands on a line of f. It goes by its path on the machine, below a folder that no disk has.
func (f *File) Within(line int, name string) Input {
	folder := fmt.Sprintf("%s:%d", f.Label(), line)
	below := filepath.FromSlash(path.Clean("/" + name))
	return Input{Path: filepath.Join(folder, below), Name: f.Name, Prefix: f.Prefix}
}

// Encrypted reports whether SOPS has sealed the file. Any edit would break its checksum, also one of a plain value.
func (f *File) Encrypted() bool { return HasCiphertext(f.Text) }

// HasCiphertext reports whether a text has a value that SOPS has encrypted.
func HasCiphertext(text string) bool { return strings.Contains(text, "ENC[AES256_GCM,") }

// Origin returns a place in the file.
func (f *File) Origin(line int, rule, detail string) record.Origin {
	if f.OuterLine != nil {
		return f.DecodedFrom.Origin(f.OuterLine(line), rule, detail)
	}
	if f.Rendered() {
		line = f.Line // the user has no file with the rendered lines
	}
	if f.InstalledBy != nil && f.Template != "" && detail != "" {
		detail += " in " + f.Template
	}
	return record.Origin{File: f.FullName(), Path: f.Label(), Line: line, Rule: rule, Detail: detail}
}

// At returns file:line, for messages.
func (f *File) At(line int) string { return f.Origin(line, "", "").String() }

// Identity returns one name for all the paths that lead to a file.
func Identity(path string) string {
	if path == Stdin {
		return path
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	} else if folder := filepath.Dir(path); folder != path {
		return filepath.Join(Identity(folder), filepath.Base(path)) // a file that is yet to be written
	}
	absolute, _ := filepath.Abs(path) // empty if the working folder is gone
	return cmp.Or(absolute, path)
}

// Exists reports whether a file or folder is at path.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// IsFile reports whether something other than a folder is at path.
func IsFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}
