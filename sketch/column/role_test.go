package column

import "testing"

func TestNamesSuggestRoles(t *testing.T) {
	for name, want := range map[string][2]bool{
		"id": {true}, "user_id": {true}, "userID": {true}, "OrderKey": {true}, "`item id 2`": {true}, "price_id": {true},
		"amount": {false, true}, "retryCount": {false, true}, "order.TOTAL": {false, true},
		"paid": {}, "account": {}, "country_code": {}, "`7`": {},
	} {
		paths, err := ParseList(name)
		if err != nil {
			t.Fatal(err)
		}
		if got := [2]bool{paths[0].LooksLikeID(), paths[0].LooksLikePayload()}; got != want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
