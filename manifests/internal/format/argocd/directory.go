package argocd

import (
	"path"
	"strings"

	"github.com/airgap-tools/airgap/internal/glob"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/request/jsonnet"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// readDirectory has the files read that Argo CD applies as they are, and the Jsonnet among them evaluated.
func (s *appSource) readDirectory() error {
	recurses := source.IsTrue(s.option("directory", "recurse").Text())
	for _, name := range s.tree.Files(s.folder, func(string) bool { return recurses }) {
		if !s.isSelected(strings.TrimPrefix(name, s.folder+"/")) {
			continue
		}
		in, err := s.tree.Find(name)
		if err != nil {
			return err
		}
		if in.Ext() == ".jsonnet" {
			s.out.Ask(s.program(name))
		} else {
			s.out.Inputs = append(s.out.Inputs, in)
		}
	}
	return nil
}

func (s *appSource) isSelected(name string) bool {
	switch path.Ext(name) {
	case ".yaml", ".yml", ".json", ".jsonnet":
	default:
		return false
	}
	include := s.option("directory", "include").Text()
	exclude := s.option("directory", "exclude").Text()
	return (include == "" || matches(include, name)) && !matches(exclude, name)
}

// matches takes a pattern whose stars match slashes too, or several as {A,B}.
func matches(pattern, name string) bool {
	start, rest, _ := strings.Cut(pattern, "{")
	choices, end, _ := strings.Cut(rest, "}")
	for choice := range strings.SplitSeq(choices, ",") {
		if glob.New(start + choice + end).Match(name) {
			return true
		}
	}
	return false
}

func (s *appSource) program(name string) *jsonnet.Install {
	options := s.option("directory", "jsonnet")
	return &jsonnet.Install{
		Installer: s.Installer,
		Tree:      s.tree,
		Path:      name,
		Libraries: append([]string{s.folder}, options.Get("libs").Texts()...),
		Variables: s.jsonnetValues(options.Get("extVars")),
		Arguments: s.jsonnetValues(options.Get("tlas")),
	}
}

func (s *appSource) jsonnetValues(list *yamldoc.Node) []jsonnet.Value {
	var values []jsonnet.Value
	for _, item := range list.Items() {
		values = append(values, jsonnet.Value{
			Name:   item.Text("name"),
			Text:   s.expand(item.Text("value")),
			IsCode: source.IsTrue(item.Text("code")),
		})
	}
	return values
}
