package sql_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// In a template, {a;b} is one of a and b, and $i is an expression of the kind i.
// $T has the template's own kind, and every $A has the same random kind.
//
// Decimals are kept from meeting a type of 38 digits, where DuckDB rounds them and we do not.
var (
	anyScalar = []string{
		"CASE WHEN $b THEN $T {;WHEN $b THEN $T} {;ELSE $T} END", "CASE $A WHEN $A THEN $T ELSE $T END",
		"coalesce($T, $T)", "nullif($T, $T)", "if($b, $T, $T)", "{greatest;least}($T, $T)", "[$T, $T][{1;2;-1;3}]",
	}
	scalars = map[kind][]string{
		whole: {
			"($i {+;-} $i)", "($i {+;-} $i)", "($i::BIGINT * {2;-3;$i})", "($i {%;//} {2;3;-4})", "(- $i)", "{abs;sign}($i)", "($i {&;|} $i)",
			"CAST({$n;$f;$b;$i} AS {INTEGER;BIGINT;HUGEINT})", "TRY_CAST({$s;$i} AS {TINYINT;BIGINT})::BIGINT", "{length;strlen;ascii}($s)", "strpos($s, $s)",
			"extract({year;month;day;dow;doy;quarter;week;isodow} FROM {$d;$t})", "{hour;minute;second;epoch_ms}($t) % 1000", "($d - $d)",
			"date_diff('{year;month;day;hour}', {$d;$t}, {$d;$t})", "len(string_split($s, '{ ;,;a}'))",
		},
		decimal: {"($n {+;-} {$n;$i::BIGINT})", "($n * {0.5;3;1.25})", "{abs;floor;ceil;round;trunc}($n)", "round($n, {1;0;-1})", "CAST({$i;$n} AS DECIMAL({12,1;18,3;22,4}))", "coalesce($n, $i::BIGINT)", "($n % 1.5)"},
		double:  {"($f {+;-} {$f;$i})", "({$f;$i} / {2;4;-8})", "($f * {2;0.5})", "{abs;floor;ceil;round}($f)", "$i::DOUBLE"},
		text: {
			"($s || {$s;$i})", "concat($s, {$s;$i;$d})", "concat_ws('-', $s, $s)", "{upper;lower;trim;reverse;md5}($s)", "substring($s, {1;2;-2;0}{;, 1;, 14})",
			"{left;right}($s, {1;2;-1;13})", "replace($s, '{a;b ;}', $s)", "split_part($s, ' ', {1;2;-1})", "{lpad;rpad}($s, {2;14}, '{*;xy}')",
			"CAST({$i;$n;$d;$t;$b} AS VARCHAR)", "regexp_replace($s, '{[ab];^.;e+}', '_'{;, 'g'})", "regexp_extract($s, '{[a-z]+;(a)(.)}'{;, 0})",
			"strftime({$d;$t}, '{%Y-%m;%d %b %y;%H:%M:%S;%a %j}')", "{dayname;monthname}($d)", "(json_object('a', $A) ->> 'b')", "(to_json([$s, $s]) ->> 1)",
		},
		date:   {"($d {+;-} {1;30;365})", "$t::DATE", "last_day($d)", "date_trunc('{month;year;week;quarter}', $d)::DATE", "time_bucket(INTERVAL {7 DAY;2 MONTH}, $d)"},
		moment: {"({$t;$d} {+;-} INTERVAL {1 MONTH;36 HOUR;1 YEAR;90 MINUTE})", "$d::TIMESTAMP", "date_trunc('{hour;day;month;second}', $t)", "time_bucket(INTERVAL {15 MINUTE;6 HOUR}, $t)", "strptime(strftime($t, '%d/%m/%Y %H'), '%d/%m/%Y %H')"},
		boolean: {
			"($A {=;<>;<;<=;>;>=} $A)", "($A {=;<>;<;<=;>;>=} $A)", "($A {=;<>;<;<=;>;>=} $A)", "($i {=;<;>=} {$n;$f})", "($d {=;<;>=} $t)",
			"($b AND $b)", "($b OR $b)", "($b OR $b)", "(NOT $b)", "($A IS {;NOT} NULL)", "($A IS {;NOT} DISTINCT FROM $A)", "($b IS {;NOT} {TRUE;FALSE})",
			"($A {;NOT} BETWEEN $A AND $A)", "($A {;NOT} IN ($A, $A{;, $A;, NULL}))", "($i {;NOT} IN (0, 1, 3{;, NULL}))",
			"($s {;NOT} {LIKE;ILIKE} '{a%;%b;%e%t%;_;a_;%}')", "{contains;starts_with;ends_with}($s, $s)", "regexp_matches($s, '{^a;[0-9];b$$}')",
		},
		rounded: {"({$i;$n;$f} / {3;0.7;nullif($i, 0)})", "{sqrt;ln;log10}(abs({$i;$n;$f}) + 1)", "pow($f, 2)", "epoch($t)", "($n * $f)"},
		other:   {"[$s, $s]", "[$n, $i::BIGINT]", "string_split($s, ' ')", "($t - $t)", "to_json([$s, $s])", "row($i, $s)", "$t::TIME", "list_sort([$i, $i, $i])"},
	}

	// In these, # is where the order of the arguments goes. If the call is only a part, it is between ‹ and ›.
	anyAggregate = []string{"{min;max}($T)", "{min;max}({;DISTINCT} $T)", "quantile_disc($T, {0;0.25;0.5;0.9;1})", "{first;last;any_value}($T#)"}
	aggregates   = map[kind][]string{
		whole:   {"count(*)", "count(*)", "count({;DISTINCT} $A)", "count({;DISTINCT} $A)", "sum({;;DISTINCT} $i)", "sum($i)", "count_if($b)"},
		decimal: {"‹sum({;;DISTINCT} $n)›::DECIMAL(22,4)"},
		double:  {"sum({;;DISTINCT} $f)", "median({$i;$f})", "quantile_cont($f, {0.25;0.75})"},
		text:    {"md5(‹string_agg($s{;, '|'}#)›)", "md5(‹list({$i;$s;$d}#)›::VARCHAR)"},
		boolean: {"{bool_and;bool_or}($b)"},
		rounded: {"avg({;;DISTINCT} {$i;$n;$f})", "{stddev_samp;stddev_pop;var_samp;var_pop}({$i;$n;$f})", "quantile_cont($i, {0.1;0.99})", "median($n)"},
		other:   {"list({$i;$s;$n}#)", "quantile_disc($i, [0.25, 0.5])", "list_sort(‹list(DISTINCT $i)›)", "sum($n)", "median({$d;$t;$s})"},
	}

	placeholder = regexp.MustCompile(`\$.`)
	holistic    = regexp.MustCompile(`list\(|string_agg|quantile|median|DISTINCT`)
	choice      = regexp.MustCompile(`\{[^{}]*\}`)
)

// A scope is what an expression can use.
type scope struct {
	columns []column
	outer   []column // of the queries around
	key     []string // expressions that tell all rows apart, or nil
	rows    int      // at most
	budget  int      // of rows, for a subquery
	nested  int      // how deep subqueries may go
	// extra, if set, makes aggregates or window functions. It may return "".
	extra func(kind) string
}

// own returns the scope without anything of other queries.
func (s scope) own() scope {
	s.outer, s.nested = nil, 0
	return s
}

func (g *generator) choose(template string) string {
	for choice.MatchString(template) {
		template = choice.ReplaceAllStringFunc(template, func(c string) string { return pick(g.dice, strings.Split(c[1:len(c)-1], ";")...) })
	}
	return template
}

func (g *generator) fill(template string, k kind, s scope, depth int) string {
	shared := g.kind()
	return placeholder.ReplaceAllStringFunc(g.choose(template), func(p string) string {
		switch p[1] {
		case '$':
			return "$"
		case 'T':
			return g.expr(k, s, depth)
		case 'A':
			return g.expr(shared, s, depth)
		}
		return g.expr(kind(p[1]), s, depth)
	})
}

func (g *generator) kind() kind { return pick(g.dice, exactKinds...) }

func (k kind) exact() bool { return k != rounded && k != other }

func (g *generator) expr(k kind, s scope, depth int) string {
	if s.extra != nil && g.chance(60) {
		if e := s.extra(k); e != "" {
			return e
		}
	}
	switch {
	case !k.exact():
	case s.nested > 0 && g.chance(8):
		return g.subquery(k, s)
	case depth <= 0 || g.chance(40):
		return g.leaf(k, s)
	case g.chance(20):
		return "(" + g.fill(pick(g.dice, anyScalar...), k, s, depth-1) + ")"
	}
	return "(" + g.fill(pick(g.dice, scalars[k]...), k, s, depth-1) + ")"
}

func (g *generator) leaf(k kind, s scope) string {
	columns := s.columns
	if len(s.outer) > 0 && g.chance(20) {
		columns = s.outer
	}
	if names := namesOf(columns, k); len(names) > 0 && g.chance(85) {
		return pick(g.dice, names...)
	}
	switch value := g.value(k, 8); {
	case g.chance(8):
		return "NULL::" + typeNames[k]
	case k == text || k == date || k == moment:
		return fmt.Sprintf("'%s'::%s", value, typeNames[k])
	default:
		return "(" + value + ")"
	}
}

func namesOf(columns []column, k kind) (names []string) {
	for _, c := range columns {
		if c.kind == k {
			names = append(names, c.name)
		}
	}
	return names
}

// varying returns an expression that is no constant, which ORDER BY would take for a position.
func (g *generator) varying(s scope) column {
	c := pick(g.dice, s.columns...)
	if g.chance(30) {
		k := g.kind()
		if e := g.expr(k, s.own(), 1); slices.ContainsFunc(s.columns, func(c column) bool { return strings.Contains(e, c.name) }) {
			return column{e, k}
		}
	}
	return c
}

// condition returns a filter that tends to keep some rows.
func (g *generator) condition(s scope) string {
	if s.nested > 0 && g.chance(35) {
		return g.subquery(boolean, s) + g.fill("{;;; OR $b; AND $b}", boolean, s, 1)
	}
	return g.fill(pick(g.dice, scalars[boolean]...)+"{;; OR $b}", boolean, s, g.IntN(2))
}

func (g *generator) direction() string { return g.choose("{;; DESC}{;; NULLS FIRST; NULLS LAST}") }

// order returns up to two random keys, and then the given ones.
func (g *generator) order(s scope, then ...string) string {
	var keys []string
	for range g.IntN(3) {
		keys = append(keys, g.varying(s).name)
	}
	keys = append(keys, then...)
	for i := range keys {
		keys[i] += g.direction()
	}
	return strings.Join(keys, ", ")
}

// totalOrder returns keys under which only equal rows tie.
func (g *generator) totalOrder(s scope) string {
	keys := s.key
	if keys == nil {
		for _, c := range s.columns {
			keys = append(keys, c.name)
		}
	}
	return g.order(s, keys...)
}

// aggregate returns a call over the rows of s. In a window, over follows it, and
// ordered says whether that gives the rows a total order.
func (g *generator) aggregate(k kind, s scope, over string, ordered bool) string {
	templates := aggregates[k]
	if k.exact() && (templates == nil || g.chance(35)) {
		templates = anyAggregate
	}
	template := pick(g.dice, templates...)
	switch {
	case k.exact() && len(s.key) == 1 && g.chance(10):
		template = "{arg_min;arg_max}($T, " + s.key[0] + ")"
	case k.exact() && over == "" && g.chance(3):
		// Of values that are equally frequent any may be the mode, so there is only one here.
		template = "mode(if($b, " + g.leaf(k, scope{}) + ", NULL))"
	case k == rounded && len(s.key) == 1 && strings.HasSuffix(s.key[0], ".id") && g.chance(10):
		template = "nullif(‹corr(" + s.key[0] + ", $i)›, 'nan')"
	case k == text && over == "" && g.chance(10):
		value := g.leaf(text, s.own())
		template = "md5(‹string_agg(DISTINCT " + value + ", '' ORDER BY " + value + g.direction() + ")›)"
	}
	order := ""
	if over == "" {
		order = " ORDER BY " + g.totalOrder(s)
	} else if !ordered && strings.Contains(template, "#") {
		return ""
	}
	prefix, suffix := "", ""
	if before, rest, ok := strings.Cut(template, "‹"); ok {
		prefix = before
		template, suffix, _ = strings.Cut(rest, "›")
	}
	call := g.fill(template+"{;;;; FILTER ($b); FILTER (WHERE $b)}", k, s.own(), g.IntN(2))
	return prefix + strings.Replace(call, "#", order, 1) + over + suffix
}

// windows returns what makes the window functions of one SELECT, and its WINDOW clause.
func (g *generator) windows(s scope) (extra func(kind) string, clause string) {
	s = s.own()
	partition := func() string {
		return pick(g.dice, "", "PARTITION BY "+g.varying(s).name, "PARTITION BY "+g.varying(s).name+", "+g.varying(s).name)
	}
	named := ""
	if g.chance(25) {
		named = g.name("w")
		clause = fmt.Sprintf(" WINDOW %s AS (%s)", named, partition())
	}
	// Two functions could number equal rows differently, so without a key only one may tell them apart.
	numbered := false
	return func(k kind) string {
		over := " OVER (" + named + " "
		if named == "" {
			over += partition()
		}
		if (s.key != nil || !numbered) && g.chance(55) {
			numbered = true
			return g.windowOfRows(k, s, over+" ORDER BY "+g.totalOrder(s))
		}
		return g.windowOfPeers(k, s, over)
	}, clause
}

func (g *generator) windowOfRows(k kind, s scope, over string) string {
	frame := g.frame("ROWS", "{0;1;2;5;70}")
	switch {
	case k == whole && g.chance(30):
		return g.choose("{row_number();row_number();ntile({1;3;50})}") + over + ")"
	case k.exact() && g.chance(25):
		return g.fill("{lag;lead}($T{;, 2;, 0;, 1, $T; IGNORE NULLS})", k, s, 0) + over + ")"
	case k.exact() && g.chance(30):
		return g.fill("{first_value($T;last_value($T;nth_value($T, {1;2;4}}{;; IGNORE NULLS})", k, s, 0) + over + frame + ")"
	}
	return g.windowAggregate(k, s, over+frame+")", true)
}

func (g *generator) windowOfPeers(k kind, s scope, over string) string {
	key := g.varying(s)
	order := " ORDER BY " + key.name + g.direction()
	distance := map[kind]string{whole: "{0;1;3}", decimal: "{0.35;2}", double: "{0.25;1}", date: "INTERVAL {1;31} DAY", moment: "INTERVAL {13 HOUR;1 MONTH}"}[key.kind]
	switch {
	case k == whole && g.chance(40):
		return g.choose("{rank;dense_rank}()") + over + order + ")"
	case k == rounded && g.chance(40):
		return g.choose("{percent_rank;cume_dist}()") + over + order + ")"
	case g.chance(30):
		return g.windowAggregate(k, s, over+")", false)
	}
	return g.windowAggregate(k, s, over+order+g.frame("RANGE", distance)+")", false)
}

// windowAggregate keeps from large tables the functions whose work is the sum of the frames' sizes.
func (g *generator) windowAggregate(k kind, s scope, over string, ordered bool) string {
	call := g.aggregate(k, s, over, ordered)
	if s.rows > 500 && holistic.MatchString(call) {
		return ""
	}
	return call
}

func (g *generator) frame(unit, distance string) string {
	if g.chance(25) {
		return ""
	}
	bounds := []string{"UNBOUNDED PRECEDING", distance + " PRECEDING", "CURRENT ROW", distance + " FOLLOWING", "UNBOUNDED FOLLOWING"}
	if distance == "" {
		bounds = []string{bounds[0], bounds[2], bounds[4]}
	}
	first := g.IntN(len(bounds) - 1)
	return g.choose(fmt.Sprintf(" %s BETWEEN %s AND %s", unit, bounds[first], pick(g.dice, bounds[max(first, 1):]...)))
}
