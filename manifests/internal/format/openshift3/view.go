package openshift3

import (
	"fmt"
	"strings"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/ansible"
)

// The variables that every image depends on.
const (
	typeVariable    = "openshift_deployment_type"
	tagVariable     = "openshift_image_tag"
	patternVariable = "oreg_url"
)

// view is the variables as the playbooks see them on one host.
type view struct {
	*cluster
	host *ansible.Host
	// pattern is the value of oreg_url, or "" where that is not set.
	pattern string
}

// withPattern returns the view with another value of oreg_url.
func (v view) withPattern(pattern string) view {
	v.pattern = pattern
	return v
}

// variableError is a variable whose value cannot be worked out.
type variableError struct {
	variable *ansible.Variable
	cause    error
}

func (e *variableError) Error() string {
	return fmt.Sprintf("%s: cannot work out %s: %s", e.variable.File.At(e.variable.Line), e.variable.Name, e.cause)
}

// lookup returns a variable's value as the inventory writes it, or else the playbooks' default, or nil.
func (v view) lookup(name string) *yamldoc.Node {
	if variable := v.host.Variable(name); variable != nil {
		return variable.Value
	}
	if name == patternVariable { // the playbooks keep its default under another name
		return nil
	}
	return v.defaults[name]
}

// firstDefined returns the first of some variables that the inventory defines, or nil.
func (v view) firstDefined(names ...string) *ansible.Variable {
	for _, name := range names {
		if variable := v.host.Variable(name); variable != nil {
			return variable
		}
	}
	return nil
}

// render returns the value of a variable of the inventory.
func (v view) render(variable *ansible.Variable) (string, error) {
	s, err := ansible.Render(variable.Value, v.lookup)
	if err != nil {
		return "", &variableError{variable: variable, cause: err}
	}
	return strings.TrimSpace(s), nil
}

// value returns the value of a variable, whether the inventory or the playbooks give it.
func (v view) value(name string) (string, error) { return v.expand("{{ " + name + " }}") }

// expand renders a text of the table. A failure is put down to the inventory's variable behind it.
func (v view) expand(template string) (string, error) {
	var consulted []string
	s, err := ansible.Render(yamldoc.Raw(template), func(name string) *yamldoc.Node {
		consulted = append(consulted, name)
		return v.lookup(name)
	})
	if err == nil {
		return s, nil
	}
	if culprit := v.firstFailing(consulted); culprit != nil {
		return "", &variableError{variable: culprit, cause: err}
	}
	return "", err
}

// firstFailing returns the first of some variables that the inventory defines and that does not render, or nil.
func (v view) firstFailing(names []string) *ansible.Variable {
	for _, name := range names {
		variable := v.host.Variable(name)
		if variable == nil {
			continue
		}
		if _, err := v.render(variable); err != nil {
			return variable
		}
	}
	return nil
}
