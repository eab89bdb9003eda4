"""What each rule and each exact conversion means in SQL, for each dialect."""
