// Package compose fills in the variables in the images of a Compose file, from the .env beside it.
package compose

import (
	"regexp"
	"strings"

	"github.com/compose-spec/compose-go/v2/dotenv"
	"github.com/compose-spec/compose-go/v2/template"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/text"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// Format leaves the file to be searched as well. That finds the plain images, and reports those that stay unknown.
func Format(env *source.Env) source.Format {
	read := func(file *source.File, root *yamldoc.Node, out *source.Found) bool {
		if root.Get("apiVersion") != nil || file.Rendered() {
			return false
		}
		for name, service := range root.Get("services").Entries() {
			if node := service.Get("image"); strings.Contains(node.Text(), "$") {
				(&image{file: file, node: node}).list(env, name.Value, out)
			}
		}
		return false
	}
	return source.Format{Object: read}
}

// image is a service's, with variables in it. It is a source.Place.
type image struct {
	file *source.File
	node *yamldoc.Node
	// envFile is nil if there is none.
	envFile   *source.File
	variables map[string]string
}

func (i *image) list(env *source.Env, service string, out *source.Found) {
	if err := i.readVariables(env, out); err != nil {
		out.Fail(err)
		return
	}
	spelling := i.fill(i.node.Value)
	name, err := ref.Parse(spelling)
	if err != nil {
		return
	}
	out.Used = append(out.Used, i.node)
	out.Add(&source.Finding{
		Ref:      name,
		Spelling: spelling,
		Origin:   i.file.Origin(i.node.Line(), "compose", "service "+service),
		Place:    i,
	})
}

func (i *image) readVariables(env *source.Env, out *source.Found) error {
	in, isAmongInputs := env.AmongInputs(i.file.Parent().Child(".env").Path)
	if !isAmongInputs {
		in = i.file.Parent().Child(".env")
		in.Outside = true
	}
	if i.file.Path == source.Stdin || i.file.Fetched || !source.IsFile(in.Path) {
		return nil
	}
	var err error
	if i.envFile, err = env.Files.Read(in); err != nil {
		return err
	}
	// This host's own variables say nothing of the site's.
	unset := func(string) (string, bool) { return "", false }
	if i.variables, err = dotenv.UnmarshalWithLookup(i.envFile.Text, unset); err != nil {
		return hint.Errorf("%s is not a file of variables as Compose reads one", in.Label()).
			WithFix("see what 'docker compose config' says of it")
	}
	out.Consult(in)
	if isAmongInputs {
		out.Read = append(out.Read, i.envFile)
		out.Sensitive = append(out.Sensitive, i.envFile)
	}
	return nil
}

// fill returns "" for a text with a variable that has neither a value nor a default.
func (i *image) fill(text string) string {
	for name, use := range template.ExtractVariables(map[string]any{"image": text}, nil) {
		_, isSet := i.variables[name]
		hasDefault := strings.Contains(text, name+":-") || strings.Contains(text, name+"-") || use.PresenceValue != ""
		if !isSet && !hasDefault {
			return ""
		}
	}
	lookup := func(name string) (string, bool) {
		value, isSet := i.variables[name]
		return value, isSet
	}
	filled, _ := template.SubstituteWithOptions(text, lookup, template.WithoutLogging) // "" if it is not valid
	return filled
}

// Repoint implements source.Place. It keeps a variable that gives the tag. One that gives the whole name gets the new
// name where it has its value.
func (i *image) Repoint(moves []*source.Move, edits *source.Edits) error {
	move := moves[0]
	if move.Stays() {
		return nil
	}
	written := i.node.Value
	wanted := source.Respell(move.Spelling, move.To)
	repository := source.Repository(wanted)
	for at, character := range written {
		if kept := repository + written[at:]; strings.ContainsRune(":@$", character) && i.fill(kept) == wanted {
			edits.YAML(i.file).Set(i.node, kept)
			return nil
		}
	}
	if inDefault := strings.Replace(written, move.Spelling, wanted, 1); i.fill(inDefault) == wanted {
		edits.YAML(i.file).Set(i.node, inDefault)
	} else if !i.setVariable(move.Spelling, wanted, edits) {
		edits.YAML(i.file).Set(i.node, wanted)
	}
	return nil
}

// setVariable reports false unless the image is one variable, whose value the .env spells out.
func (i *image) setVariable(spelling, wanted string, edits *source.Edits) bool {
	if i.envFile == nil || !i.envFile.Editable() {
		return false
	}
	for name := range template.ExtractVariables(map[string]any{"image": i.node.Value}, nil) {
		start := `(?m)^[ \t]*(?:export +)?` + name + ` *[=:] *["']?`
		line := regexp.MustCompile(start + `(` + regexp.QuoteMeta(spelling) + `)`)
		matches := line.FindAllStringSubmatchIndex(i.envFile.Text, -1)
		if i.variables[name] == spelling && len(matches) > 0 {
			last := matches[len(matches)-1]
			edits.Splice(i.envFile, text.Edit{Start: last[2], End: last[3], Text: wanted})
			return true
		}
	}
	return false
}
