# Makes the sample files that the manual's commands read. See docs/development.md.
mrbatch gen text 100KB > book.txt
mrbatch gen log 200KB > access.log
mrbatch gen records 100KB > big.txt
mrbatch gen events 50KB > events.csv
mrbatch gen users 10KB > users.csv
mrbatch gen ratings 50KB > ratings.json
