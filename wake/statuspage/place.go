package statuspage

import (
	"net/url"
	"strings"
)

// place is where on the page a visitor is. Its methods return links from there.
type place struct {
	Wake, State, Cursor string
	Refresh             bool
}

func placeOf(q url.Values) place {
	state := strings.ToLower(strings.TrimSpace(q.Get("state")))
	if state == "canceled" {
		state = "cancelled"
	}
	return place{Wake: strings.TrimSpace(q.Get("wake")), State: state, Cursor: q.Get("cursor"), Refresh: q.Get("refresh") == "on"}
}

func (p place) link() string {
	q := url.Values{}
	for name, value := range map[string]string{"wake": p.Wake, "state": p.State, "cursor": p.Cursor} {
		if value != "" {
			q.Set(name, value)
		}
	}
	if p.Refresh {
		q.Set("refresh", "on")
	}
	return "?" + q.Encode()
}

// ToList links to a page of the wakes in a state. Either may be empty.
func (p place) ToList(state, cursor string) string {
	return place{State: state, Cursor: cursor, Refresh: p.Refresh}.link()
}

// ToWake links to one wake.
func (p place) ToWake(id string) string { return place{Wake: id, Refresh: p.Refresh}.link() }

// ToggleRefresh links to the same place, with reloading switched.
func (p place) ToggleRefresh() string {
	p.Refresh = !p.Refresh
	return p.link()
}
