package fields

// This file tells the names that are matched from those that are pulled. A pattern that was rewritten would stop
// matching, so it is neither listed nor rewritten.

import (
	"regexp"
	"strings"
)

var (
	// Ansible's searches and conditions, Kubernetes' and Kyverno's conditions, and signature policies' identities.
	patternKeys = newWordSet(`pattern patterns search_string insertafter insertbefore when failed_when changed_when
		until matchConditions preconditions imageReferences skipImageReferences signedIdentity dockerReference`)
	expressionWords = newWordSet("regex regexp regexes regexps")
	blockingWords   = newWordSet("blocked denied disallowed forbidden banned blacklist blacklisted blocklist denylist")
	// These verbs start the keys of many settings, such as blockStorage, so "images" must follow.
	blockingVerbs = newWordSet("block deny exclude excluded exempt ignore ignored skip")

	// kyvernoAnchor matches the conditions (key), =(key), X(key), ^(key) and <(key). A +(key) is added to the object.
	kyvernoAnchor = regexp.MustCompile(`^[=X^<]?\(.+\)$`)
)

// isPattern reports whether all that stands under the key is matched against names.
func (n *keyName) isPattern() bool {
	if patternKeys[n.text] || kyvernoAnchor.MatchString(n.text) {
		return true
	}
	blocksImages := n.plural && blockingVerbs[lastWord(n.beforeImage)]
	return blocksImages || expressionWords[lastWord(n.words)] || blockingWords.hasAny(n.words)
}

var mirrorSetting = regexp.MustCompile(`^\s*(?:prefix|location)\s*=`)

func (t *textSearch) isMirrorRule() bool {
	return t.hasMirrorRules && mirrorSetting.MatchString(t.line.text)
}

// searchExpression matches grep with its pattern, and sed's s command, whose replacement is the only group.
var searchExpression = anyOf(
	`\b[ef]?grep(?:\s+-\S+)*\s+(?:"[^"]*"|'[^']*'|\S+)`,
	`['"\s;]s\|[^|]*\|([^|]*)\|`,
	`['"\s;]s#[^#]*#([^#]*)#`,
	`['"\s;]s,[^,]*,([^,]*),`,
	`['"\s;]s@[^@]*@([^@]*)@`,
)

func (t *textSearch) hasSearchExpression() bool {
	runsSearch := strings.Contains(t.line.text, "sed ") || strings.Contains(t.line.text, "grep ")
	return runsSearch && searchExpression.MatchString(t.line.text)
}

// readAroundSearches reads the words of the line, but for what is searched for.
func (t *textSearch) readAroundSearches() {
	line := t.line
	if withoutComment(line).text == "" {
		return
	}
	start := 0
	for _, match := range searchExpression.FindAllStringSubmatchIndex(line.text, -1) {
		t.readWordsOf(line.slice(start, match[0]))
		for group := 2; group < len(match); group += 2 {
			if match[group] >= 0 {
				t.readWordsOf(line.slice(match[group], match[group+1]))
			}
		}
		start = match[1]
	}
	t.readWordsOf(line.from(start))
}
