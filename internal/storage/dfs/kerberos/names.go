package kerberos

import (
	"regexp"
	"strconv"
	"strings"
)

// ShortName returns the user that a principal stands for under the rules of
// hadoop.security.auth_to_local. Where none applies it is the principal's first part.
//
//	RULE:[PARTS:FORMAT](FILTER)s/FROM/TO/g/L
func ShortName(principal, rules string) string {
	name, realm, hasRealm := strings.Cut(principal, "@")
	parts := strings.Split(name, "/")
	if !hasRealm {
		return parts[0]
	}
	syntax := regexp.MustCompile(`DEFAULT|RULE:\[(\d+):([^\]]*)\](?:\(([^)]*)\))?(?:s/([^/]*)/([^/]*)/(g)?)?/?(L)?`)
	reference := regexp.MustCompile(`\$(\d+)`)
	for _, rule := range syntax.FindAllStringSubmatch(rules, -1) {
		count, format, filter, from, to, global, lower := rule[1], rule[2], rule[3], rule[4], rule[5], rule[6] != "", rule[7] != ""
		if rule[0] == "DEFAULT" && isDefaultRealm(realm) {
			break
		}
		if count != strconv.Itoa(len(parts)) {
			continue
		}
		short := strings.ReplaceAll(format, "$0", realm)
		for i, part := range parts {
			short = strings.ReplaceAll(short, "$"+strconv.Itoa(i+1), part)
		}
		if matches, _ := regexp.MatchString("^(?:"+filter+")$", short); filter != "" && !matches {
			continue
		}
		if pattern, err := regexp.Compile(from); from != "" && err == nil {
			short = substitute(short, pattern, reference.ReplaceAllString(to, "$${$1}"), global)
		}
		if lower {
			short = strings.ToLower(short)
		}
		return short
	}
	return parts[0]
}

func isDefaultRealm(realm string) bool {
	p, _ := loadProfile() // without one, no realm is
	return p.setting("default_realm") == realm
}

func substitute(text string, pattern *regexp.Regexp, template string, global bool) string {
	first := pattern.FindStringSubmatchIndex(text)
	if global || first == nil {
		return pattern.ReplaceAllString(text, template)
	}
	return text[:first[0]] + string(pattern.ExpandString(nil, template, text, first)) + text[first[1]:]
}
