package fields

import (
	"slices"
	"strings"
	"testing"
)

// TestRules runs the example of every rule. It checks that the example gives what it says, that this very rule
// takes part in that, and that the result would be another without the rule.
//
// It swaps functions in the lists of rules, so no test of this package may run in parallel.
func TestRules(t *testing.T) {
	t.Run("declaredFieldRules", searchRuleTests(declaredFieldRules))
	t.Run("wholeMapRules", searchRuleTests(wholeMapRules))
	t.Run("lineRules", searchRuleTests(lineRules))
	t.Run("argumentRules", searchRuleTests(argumentRules))
	t.Run("keyRules", searchRuleTests(keyRules))
	t.Run("shapeRules", testShapeRules)
	t.Run("valueRules", searchRuleTests(valueRules))
	t.Run("repositoryRules", searchRuleTests(repositoryRules))
	t.Run("prefixRules", partRuleTests(prefixRules))
	t.Run("registryRules", partRuleTests(registryRules))
	t.Run("tagRules", partRuleTests(tagRules))
	t.Run("nameResultRules", searchRuleTests(nameResultRules))
	t.Run("repositoryResultRules", searchRuleTests(repositoryResultRules))
}

// probe is put into a rule, to see whether it decides anything and to switch it off.
type probe struct {
	decided, off bool
}

// observe is given whether the rule would apply, and returns whether it may.
func (p *probe) observe(applies bool) bool {
	if !applies || p.off {
		return false
	}
	p.decided = true
	return true
}

func searchRuleTests[S any](rules []searchRule[S]) func(*testing.T) {
	return func(t *testing.T) {
		for i, r := range rules {
			var p probe
			rules[i].when = func(subject S) bool { return p.observe(r.when(subject)) }
			t.Run(r.name, func(t *testing.T) {
				checkDescription(t, r.name, r.reason)
				checkExample(t, r.example, &p)
			})
			rules[i] = r
		}
	}
}

func partRuleTests(rules []partRule) func(*testing.T) {
	return func(t *testing.T) {
		for i, r := range rules {
			var p probe
			rules[i].find = func(a *assembly) *piece {
				if part := r.find(a); p.observe(part != nil) {
					return part
				}
				return nil
			}
			t.Run(r.name, func(t *testing.T) {
				checkDescription(t, r.name, r.reason)
				checkExample(t, r.example, &p)
			})
			rules[i] = r
		}
	}
}

func testShapeRules(t *testing.T) {
	for i, r := range shapeRules {
		var p probe
		shapeRules[i].when = func(s shape) bool { return p.observe(r.when(s)) }
		t.Run(r.name, func(t *testing.T) {
			checkDescription(t, r.name, r.reason)
			if got := imageLikelihood(r.example); got != r.likelihood || !p.decided {
				t.Fatalf("%s is not decided by this rule, and has the likelihood %d", r.example, got)
			}
			p.off = true
			if imageLikelihood(r.example) == r.likelihood {
				t.Errorf("%s has the same likelihood without this rule", r.example)
			}
		})
		shapeRules[i] = r
	}
}

func checkDescription(t *testing.T, name, reason string) {
	t.Helper()
	if name == "" || !strings.HasSuffix(reason, ".") {
		t.Error("a rule needs a name, and a sentence as its reason")
	}
}

func checkExample(t *testing.T, e example, p *probe) {
	t.Helper()
	with := summarize(search(t, e.input))
	if !p.decided {
		t.Errorf("%s is not decided by this rule: it does not fit, or an earlier rule takes it", e.input)
	}
	if !with.fits(e) {
		t.Errorf("%s gives %q, and the example says %+v", e.input, with, e)
	}
	p.off = true
	if without := summarize(search(t, e.input)); without.fits(e) {
		t.Errorf("%s gives the same without this rule, so it does not show why the rule is needed", e.input)
	}
}

func (r result) fits(e example) bool {
	var images []string
	if e.image != "" {
		images = []string{describeImage(e.image, e.certain)}
	}
	if !slices.Equal(r.images, images) || len(r.errors) > 0 {
		return false
	}
	if e.gap == "" {
		return len(r.warnings) == 0
	}
	return len(r.warnings) == 1 && strings.Contains(r.warnings[0], e.gap)
}
