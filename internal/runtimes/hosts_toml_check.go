package runtimes

// This file finds the values for which containerd discards a whole hosts.toml. It only logs that, and pulls from
// the internet.

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/airgap-tools/airgap/internal/redact"
	"github.com/airgap-tools/airgap/internal/tomldoc"
)

// hostSettings are those of the server or of a [host], in the types that containerd insists on.
type hostSettings struct {
	Capabilities []string       `toml:"capabilities"`
	CA           any            `toml:"ca"`
	Client       any            `toml:"client"`
	Header       map[string]any `toml:"header"`
	SkipVerify   bool           `toml:"skip_verify"`
	OverridePath bool           `toml:"override_path"`
	DialTimeout  any            `toml:"dial_timeout"`
}

// CheckHosts returns why the node's containerd would discard a hosts.toml, or nil.
func (n Node) CheckHosts(doc *tomldoc.Document) error {
	var file struct {
		hostSettings
		Server string                  `toml:"server"`
		Hosts  map[string]hostSettings `toml:"host"`
	}
	if err := doc.Decode(&file); err != nil {
		return err
	}
	for _, address := range slices.Sorted(maps.Keys(file.Hosts)) {
		if err := n.checkHost(address, file.Hosts[address]); err != nil {
			return &tomldoc.Error{Line: doc.Line("host", address), Message: err.Error()}
		}
	}
	return n.checkHost(file.Server, file.hostSettings)
}

func (n Node) checkHost(address string, settings hostSettings) error {
	if _, err := url.Parse(withScheme(address)); err != nil {
		return fmt.Errorf("%s is not a URL", redact.Address(address))
	}
	for _, capability := range settings.Capabilities {
		if !n.knowsCapability(strings.ToLower(capability)) {
			return fmt.Errorf("this containerd knows no capability %q", capability)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(settings.Header)) {
		if !isStringOrStrings(settings.Header[name]) {
			return fmt.Errorf("the header %s is neither a string nor a list of strings", name)
		}
	}
	switch {
	case settings.CA != nil && !isStringOrStrings(settings.CA):
		return errors.New("ca is neither a file nor a list of files")
	case settings.Client != nil && !isClientSetting(settings.Client):
		return errors.New("client is neither a file, nor a list of files or of [certificate, key]")
	case !n.acceptsDialTimeout(settings.DialTimeout):
		return errors.New(`dial_timeout is not a time with a unit, such as "30s"`)
	}
	return nil
}

func (n Node) knowsCapability(name string) bool {
	if name == "referrers" {
		return !n.Release.Before(2, 2)
	}
	return name == "pull" || name == "resolve" || name == "push"
}

func (n Node) acceptsDialTimeout(value any) bool {
	isIgnored := n.Release.Before(2, 1)
	if value == nil || value == "" || isIgnored {
		return true
	}
	text, _ := value.(string)
	_, err := time.ParseDuration(text)
	return err == nil
}

func isStringOrStrings(value any) bool {
	list, isList := value.([]any)
	if !isList {
		return isString(value)
	}
	return !slices.ContainsFunc(list, func(item any) bool { return !isString(item) })
}

func isString(value any) bool {
	_, ok := value.(string)
	return ok
}

func isClientSetting(value any) bool {
	entries, isList := value.([]any)
	if !isList {
		return isString(value)
	}
	for _, entry := range entries {
		pair, isPair := entry.([]any)
		if !isStringOrStrings(entry) || isPair && len(pair) != 2 {
			return false
		}
	}
	return true
}
