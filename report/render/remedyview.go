package render

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/auron/auron/report"
	"github.com/auron/auron/report/recipe"
)

// remedyView is a piece of advice, with its code or the way to get it.
type remedyView struct {
	ID      string
	Heading fact
	Reason  string
	Gains   string
	Risky   bool
	Recipes []recipeView
	// Why says why there are no recipes, and Command how to get one.
	Why, Command string
}

// recipeView has either Code or the Problem with it.
type recipeView struct{ Title, Code, Problem string }

var recipeTitles = []struct {
	format recipe.Format
	title  string
}{{recipe.SQL, "SQL"}, {recipe.PySpark, "PySpark"}, {recipe.Scala, "Scala"}, {recipe.SparkConf, "Settings"}}

// subject is a key or a join, as far as its recipes go.
type subject struct {
	// key is nil for a join, and lacking has the flags that its recipes need and were not given.
	key, lacking []string
	saltKnown    bool
	code         func(report.Advice, recipe.Options) (string, error)
}

// remedies shows a finding's advice. It shows code only where that can be pasted as it is: never
// if it drops rows, is for a table of another size, or lacks flags that say what the job computes.
func (c Command) remedies(id string, f report.Finding, of subject) []remedyView {
	lacking := of.lacking
	var views []remedyView
	for i, a := range f.Advice {
		v := remedyView{
			ID: fmt.Sprintf("%s-remedy%d", id, i), Heading: remedy(i, a), Reason: a.Reason, Gains: strings.Join(gains(a), " "), Risky: a.ChangesResult,
		}
		flags := append([]string{"--remedy " + string(a.Action)}, lacking...)
		if a.FromScale > 0 {
			flags = append(flags, fmt.Sprintf("--scale %g", a.FromScale))
		}
		switch {
		case a.Action == report.None:
		case a.ChangesResult:
			v.Why, flags = "Its code drops rows, so it is written only on request, with --drop-rows.", append(flags, "--drop-rows")
		case len(lacking) > 0:
			v.Why = "Its code depends on what the job computes. Give " + strings.Join(lacking, " and ") + ", " + lackingExample(lacking) + "."
		case a.Action == report.Salt && !of.saltKnown:
			v.Why = "Its code depends on the columns that may salt this key. Give --key."
		case a.FromScale > 0:
			v.Why = "Its code depends on the table's size. Write it when the time comes, or now with --scale."
		default:
			v.Recipes = c.recipes(a, of.code)
		}
		if v.Why != "" && c.Name != "" {
			v.Command = strings.Join(c.with(of.key, flags...), " ")
		}
		views = append(views, v)
	}
	return views
}

func (c Command) recipes(a report.Advice, code func(report.Advice, recipe.Options) (string, error)) []recipeView {
	var views []recipeView
	for _, r := range recipeTitles {
		o, v := c.Recipe, recipeView{Title: r.title}
		o.Format = r.format
		switch text, err := code(a, o); {
		case err != nil:
			v.Problem = "No recipe: " + err.Error() + "."
		case !utf8.ValidString(text) || strings.ContainsAny(text, "\r\x00"):
			v.Problem = fmt.Sprintf("A browser would alter some of this code's characters: write it with --format %s.", r.format)
		default:
			v.Code = text
		}
		views = append(views, v)
	}
	return views
}
