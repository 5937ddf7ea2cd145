package openshift3

// This file has everything that an inventory's reader tells the user, one function for each cause.

import (
	"errors"
	"strings"

	"github.com/airgap-tools/airgap/manifests/internal/ansible"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
)

// at returns where a variable is defined or, for nil, the inventory's name.
func (c *cluster) at(variable *ansible.Variable) string {
	if variable == nil {
		return c.file.Label()
	}
	return variable.File.At(variable.Line)
}

func (c *cluster) warn(format string, args ...any) *source.Note {
	return c.out.Notef(source.Warning, format, args...)
}

// gap records a gap where a variable is defined or, for nil, in the inventory as a whole.
func (c *cluster) gap(code record.GapCode, variable *ansible.Variable, format string, args ...any) *source.Gap {
	at := c.file.Whole()
	if variable != nil {
		at = variable.File.Origin(variable.Line, "", "")
	}
	return c.out.Gapf(code, at, format, args...)
}

func (c *cluster) reportUnresolved(err error) {
	const fix = "write the value out"
	if unresolved, ok := errors.AsType[*variableError](err); ok {
		variable := unresolved.variable
		c.gap(record.GapPlaceholder, variable, "cannot work out %s: %s", variable.Name, unresolved.cause).WithFix(fix)
		return
	}
	c.gap(record.GapPlaceholder, nil, "%s", err).WithFix(fix)
}

func (c *cluster) reportOtherRelease(variable *ansible.Variable, version string) {
	c.gap(record.GapUnknownVersion, variable,
		"this inventory is for %s, and airgap knows only the images of %s", version, release).
		WithFix("give that release's images as a list, in place of the inventory")
}

func (c *cluster) failUnknownType(variable *ansible.Variable, value string) {
	c.out.Errorf("%s: %s is %q", c.at(variable), variable.Name, value).
		WithFix("write %s or %s, with no comment after it", origin, enterprise)
}

func (c *cluster) failPatternWithoutComponent(definition *ansible.Variable) {
	c.out.Errorf("%s: %s has no %s", c.at(definition), patternVariable, componentMark).
		WithFix("write it as in %s", c.defaultPattern())
}

// failInvalidName reports each variable once, since one fault in oreg_url or the tag spoils every image.
func (c *cluster) failInvalidName(cause *ansible.Variable, name string, err error) {
	if c.invalid[cause] {
		return
	}
	c.invalid[cause] = true
	fix := "correct the value"
	if strings.Contains(name, "#") {
		fix = "move the comment to a line of its own, since Ansible takes it for part of the value"
	}
	c.out.Errorf("%s: %w", c.at(cause), err).WithFix("%s", fix)
}

func (c *cluster) reportGuessedType(guess string) {
	c.gap(record.GapUnknownVersion, nil, "this inventory does not set %s; taking it for %s", typeVariable, guess).
		WithFix("set it in the inventory, even if the command line does")
}

func (c *cluster) warnUnreadableSwitch(err error) {
	c.warn("%s; the images that it may call for are listed", err)
}

func (c *cluster) warnCommentInSwitch(definition *ansible.Variable, name string) {
	c.warn("%s: Ansible takes the comment for part of the value of %s, which makes it false; "+
		"the images that it may call for are listed",
		c.at(definition), name,
	).WithFix("move the comment to a line of its own")
}

func (c *cluster) reportInstanceWithoutImage(instances *ansible.Variable) {
	c.gap(record.GapIncompleteName, instances,
		"an item of %s has no images, so oc takes its own default on the internet", instances.Name,
	).WithFix("give it 'images', with the value of %s", patternVariable)
}

func (c *cluster) warnPatternCannotName(u *use) {
	c.warn("%s: the playbooks cannot name %s from this %s; its usual image is listed",
		c.at(u.patternDefinition), u.component.Name, patternVariable,
	).WithFix("set %s", u.component.Variables[0])
}

func (c *cluster) warnImageMayNotExist(u *use) {
	c.warn("%s: the playbooks take %s from the registry in %s, and %s may not exist",
		c.at(u.cause()), u.component.Name, patternVariable, u.image,
	).WithFix("set %s", u.component.variableToAdd())
}

func (c *cluster) reportClusterUsesOtherTag(tag string) {
	c.gap(record.GapUnknownVersion, nil,
		"nodes pull pod, deployer and docker-builder with the exact version of their RPMs as the tag, not %s", tag,
	).WithFix("set %s to that version, or write the tag in place of %s in %s",
		tagVariable, versionMark, patternVariable)
}

func (c *cluster) reportUnlistedAddOn(r remark) {
	c.gap(record.GapUnsupported, nil, "this inventory installs %s", r.Text).
		WithFix("add those images with --image, give the nodes mirror rules for them, and accept this gap")
}

func (c *cluster) noteRemainingWork(r remark) {
	c.out.Notef(source.Unmoved, "%s: %s", c.file.Label(), r.Text).WithFix("%s", r.Fix)
}

func (c *cluster) noteAssumedPlaybooks() {
	c.out.Notef(source.Info,
		"%s: assuming the playbooks of openshift-ansible %s.%d, the tip of release-%s; "+
			"choose others with --openshift-ansible",
		c.file.Label(), release, c.patch, release)
}

func (c *cluster) warnNotPinned(edits *source.Edits) {
	edits.Notef(source.Warning, "%s is not pinned, since most of its images share one pattern", c.file.Label())
}

func (c *cluster) warnLoginNeeded(edits *source.Edits) {
	edits.Notef(source.Warning,
		"%s: the playbooks stop unless oreg_auth_password is set, since the path in %s has %s in it",
		c.file.Label(), patternVariable, redHatRegistry,
	).WithFix("set oreg_auth_user and oreg_auth_password, or use --layout path")
}
