package statuspage

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/weatherwake/weatherwake/wake"
)

// A link remembers the cursors of this many earlier pages. From further on, the
// way back leads to the first page.
const maxEarlierPages = 20

// address is what a visitor is looking at. Its methods return links from there.
type address struct {
	Wake string
	View string // such as "record"; empty for the list, or for the wake

	Recipe, Units string // what a new wake starts from

	// These select the list. A wake's address keeps them, for the way back.
	State, Attention, Search, Tag string
	Cursor                        string
	Earlier                       []string // the cursors of the pages before, but for the first
	Page                          int      // from 1

	Refresh bool
}

func addressOf(q url.Values) address {
	get := func(name string) string { return strings.TrimSpace(q.Get(name)) }
	a := address{
		Wake: get("wake"), View: strings.ToLower(get("view")), Refresh: get("refresh") == "on",
		Recipe: get("recipe"), Units: strings.ToLower(get("units")),
		State: strings.ToLower(get("state")), Attention: strings.ToLower(get("attention")), Search: get("search"), Tag: get("tag"),
		Cursor: get("cursor"), Earlier: strings.Fields(get("earlier")), Page: 1,
	}
	if a.State == "canceled" {
		a.State = "cancelled"
	}
	if page, err := strconv.ParseUint(get("page"), 10, 20); err == nil && a.Cursor != "" {
		a.Page = max(1, int(page))
	}
	return a
}

func (a address) link() string {
	q := url.Values{}
	set := func(applies bool, name, value string) {
		if applies && value != "" {
			q.Set(name, value)
		}
	}
	for name, value := range map[string]string{
		"wake": a.Wake, "state": a.State, "attention": a.Attention, "search": a.Search, "tag": a.Tag,
		"cursor": a.Cursor, "earlier": strings.Join(a.Earlier, " "), "view": a.View, "recipe": a.Recipe, "units": a.Units,
	} {
		set(true, name, value)
	}
	set(a.Page > 1, "page", strconv.Itoa(a.Page))
	set(a.Refresh, "refresh", "on")
	return "?" + q.Encode()
}

// Filtered reports whether the list leaves out some wakes.
func (a address) Filtered() bool { return a.State+a.Attention+a.Search+a.Tag != "" }

// ToAll links to the first page of all wakes.
func (a address) ToAll() string { return address{Refresh: a.Refresh}.link() }

// ToState links to the wakes in a state, or in any, that match the same search.
func (a address) ToState(state string) string {
	return address{State: state, Attention: a.Attention, Search: a.Search, Tag: a.Tag, Refresh: a.Refresh}.link()
}

// ToAttention links to all the wakes that have one kind of trouble.
func (a address) ToAttention(kind wake.Attention) string {
	return address{Attention: string(kind), Refresh: a.Refresh}.link()
}

// ToTag links to all the wakes with a tag.
func (a address) ToTag(tag string) string { return address{Tag: tag, Refresh: a.Refresh}.link() }

// ToView links to a view that is about no one wake.
func (a address) ToView(name string) string { return address{View: name, Refresh: a.Refresh}.link() }

// ToRecipe links to the same view with a recipe, or with none, in some units.
func (a address) ToRecipe(name, units string) string {
	return address{View: a.View, Recipe: name, Units: units}.link()
}

// ToChange links to the form for the wake.
func (a address) ToChange() string { return address{View: "change", Wake: a.Wake}.link() }

// Here links to the same view.
func (a address) Here() string { return a.link() }

// ToWake links to one wake.
func (a address) ToWake(id string) string {
	a.Wake, a.View = id, ""
	return a.link()
}

// ToList links back to the page of the list from which a wake was opened.
func (a address) ToList() string { return a.ToWake("") }

// ToNext links to the page that starts at a cursor.
func (a address) ToNext(cursor string) string {
	if a.Cursor != "" {
		a.Earlier = slices.Concat(a.Earlier[max(0, len(a.Earlier)+1-maxEarlierPages):], []string{a.Cursor})
	}
	a.Cursor, a.Page = cursor, a.Page+1
	return a.link()
}

// ToPrevious links to the page before, or to the first if that one is forgotten.
func (a address) ToPrevious() string {
	if last := len(a.Earlier) - 1; last >= 0 {
		a.Cursor, a.Earlier, a.Page = a.Earlier[last], a.Earlier[:last], a.Page-1
	} else {
		a.Cursor, a.Page = "", 1
	}
	return a.link()
}

// ToggleRefresh links to the same view, with reloading switched.
func (a address) ToggleRefresh() string {
	a.Refresh = !a.Refresh
	return a.link()
}
