package command

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/airgap-tools/airgap/mirror"
)

// signerFlagNames are those that airgap.yaml has keys for.
var signerFlagNames = []string{"verify-key", "verify-identity"}

const signedSummary = "images and charts that are signed as demanded: %d\n"

// signerFlags say who must have signed images and charts.
type signerFlags struct {
	keys        []string
	identities  []string
	trustedRoot string
}

func (f *signerFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.keys, "verify-key", nil, "demand cosign signatures by a key: `GLOB=FILE`")
	flags.StringArrayVar(&f.identities, "verify-identity", nil, "demand keyless ones: `GLOB=NAME,ISSUER`")
	flags.StringVar(&f.trustedRoot, "trusted-root", "", "Sigstore's trusted root, as a `FILE`")
}

func (f *signerFlags) rules() (mirror.SignerRules, error) {
	rules := mirror.SignerRules{TrustedRoot: f.trustedRoot}
	for _, spec := range f.keys {
		glob, file, _ := strings.Cut(spec, "=")
		if glob == "" || file == "" {
			return rules, usagef("--verify-key %q is not GLOB=FILE", spec).
				WithFix("as in --verify-key 'quay.io/acme/*=acme.pub'")
		}
		rules.Rules = append(rules.Rules, mirror.SignerRule{Glob: glob, KeyFile: file})
	}
	for _, spec := range f.identities {
		rule, err := parseIdentityRule(spec)
		if err != nil {
			return rules, err
		}
		rules.Rules = append(rules.Rules, rule)
	}
	if f.trustedRoot != "" && len(f.identities) == 0 {
		return rules, usagef("--trusted-root needs --verify-identity").WithFix("without an identity, anyone could sign")
	}
	return rules, nil
}

func parseIdentityRule(spec string) (mirror.SignerRule, error) {
	glob, signer, _ := strings.Cut(spec, "=")
	comma := strings.LastIndex(signer, ",")
	rule := mirror.SignerRule{
		Glob:     glob,
		Identity: strings.TrimSpace(signer[:max(comma, 0)]),
		Issuer:   strings.TrimSpace(signer[comma+1:]),
	}
	if rule.Glob == "" || rule.Identity == "" || rule.Issuer == "" {
		return rule, usagef("--verify-identity %q is not GLOB=NAME,ISSUER", spec).
			WithFix("as in --verify-identity 'quay.io/acme/*=release@acme.example,https://accounts.google.com'")
	}
	return rule, nil
}
