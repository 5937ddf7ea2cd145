package runtimes

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/mirror/ref"
)

// SystemPolicy is the signature policy of a node whose CRI-O and root user name no other.
const SystemPolicy = "/etc/containers/policy.json"

// Policy is a policy.json, which says what CRI-O demands of an image before it pulls it.
type Policy struct {
	Default []requirement
	// Transports has the requirements by transport and by scope. That of registries is "docker".
	Transports map[string]map[string][]requirement
}

type requirement struct{ Type string }

// Verdict is what a policy says of an image.
type Verdict int

// The verdicts, from the mildest.
const (
	Accepted Verdict = iota
	NeedsSignature
	Rejected
)

var verdicts = map[string]Verdict{
	"insecureAcceptAnything": Accepted,
	"signedBy":               NeedsSignature,
	"sigstoreSigned":         NeedsSignature,
	"signedBaseLayer":        Rejected, // it has never been implemented
	"reject":                 Rejected,
}

// PolicyFile returns the node's path of the policy that CRI-O follows. It need not exist.
func (n Node) PolicyFile(config *Config) string {
	if option := n.crioOption("signature-policy"); option != nil {
		return option.Value
	}
	if setting := config.CRIOSetting("signature_policy"); setting != nil && setting.Value != "" {
		return setting.Value
	}
	if own := rootContainers + "/policy.json"; n.Has(own) {
		return own
	}
	return SystemPolicy
}

// Policy returns the signature policy that CRI-O follows. If that cannot be read, it has no objection to anything.
func (n Node) Policy(config *Config) *Policy {
	content, _, _ := n.Read(n.PolicyFile(config))
	policy, err := ParsePolicy(content)
	if err != nil {
		return &Policy{}
	}
	return policy
}

// ParsePolicy reads a policy.json. CRI-O pulls nothing with one that it fails.
func ParsePolicy(content string) (*Policy, error) {
	var policy Policy
	if err := json.Unmarshal([]byte(content), &policy); err != nil {
		return nil, fmt.Errorf("it is not a signature policy in JSON: %w", err)
	}
	lists := [][]requirement{policy.Default}
	for _, scopes := range policy.Transports {
		for _, requirements := range scopes {
			lists = append(lists, requirements)
		}
	}
	for _, requirements := range lists {
		if len(requirements) == 0 || slices.ContainsFunc(requirements, requirement.isUnknown) {
			return nil, errors.New("the default and each scope need one or more requirements, each of a known type")
		}
	}
	return &policy, nil
}

func (r requirement) isUnknown() bool {
	_, known := verdicts[r.Type]
	return !known
}

// Judge returns the verdict of the closest scope, and that scope or "". It goes by the name that is asked for,
// whichever mirror serves it.
func (p *Policy) Judge(image ref.Ref) (Verdict, string) {
	for _, scope := range scopesOf(image) {
		if requirements, ok := p.Transports["docker"][scope]; ok {
			return strictest(requirements), scope
		}
	}
	return strictest(p.Default), ""
}

func strictest(requirements []requirement) Verdict {
	verdict := Accepted
	for _, r := range requirements {
		verdict = max(verdict, verdicts[r.Type])
	}
	return verdict
}

// scopesOf returns the scopes that cover an image, the closest first: itself, its repository, each namespace, its
// host, each wildcard domain, and "" for any registry.
func scopesOf(image ref.Ref) []string {
	scopes := []string{asStored(image).String()}
	parts := strings.Split(image.Repository(), "/")
	for length := len(parts); length > 0; length-- {
		scopes = append(scopes, strings.Join(parts[:length], "/"))
	}
	labels := strings.Split(beforeAny(image.Host, ":"), ".")
	for i := 1; i < len(labels); i++ {
		scopes = append(scopes, "*."+strings.Join(labels[i:], "."))
	}
	return append(scopes, "")
}
