"""How contracts change, and who reads them: the work behind `diff`, `impact` and `lint`."""
