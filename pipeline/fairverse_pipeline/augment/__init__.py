"""`fairverse augment`: the augmentation of section 3.4 as a resumable batch job."""
