package store_test

import (
	"context"
	"fmt"

	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/store/memory"
)

// traced is a host's wrapper around a store.
type traced struct{ store.Store }

func (t traced) Get(ctx context.Context, id string) (store.Wake, error) {
	// A span would start here.
	return t.Store.Get(ctx, id)
}

func (t traced) Unwrap() store.Store { return t.Store }

// A wrapper keeps the optional abilities of the store inside it only if it has
// an Unwrap method.
func ExampleAbility() {
	_, bare := store.Ability[store.Counter](struct{ store.Store }{memory.New()})
	_, unwrapped := store.Ability[store.Counter](traced{traced{memory.New()}})
	fmt.Println(bare, unwrapped)
	// Output: false true
}
