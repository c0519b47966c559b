package target_test

import (
	"fmt"
	"log"

	"github.com/weatherwake/weatherwake/webhook/target"
)

func ExampleNew() {
	phone, err := target.New(target.Config{URL: "ntfy+https://ntfy.example.com/a-topic-nobody-can-guess"})
	if err != nil {
		log.Fatal(err)
	}
	// Give it to an engine as wake.Config.Targets["phone"].
	fmt.Println(phone.Kind())
	// Output: ntfy
}
