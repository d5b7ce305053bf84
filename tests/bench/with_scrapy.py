"""with_scrapy.py URL OUTPUT COLUMNS: scrapes into JSON Lines. COLUMNS maps names to CSS."""
import json
import sys

import scrapy
from scrapy.crawler import CrawlerProcess

url, output, columns = sys.argv[1], sys.argv[2], json.loads(sys.argv[3])


class Items(scrapy.Spider):
    name = "items"
    start_urls = [url]

    def parse(self, response):
        for item in response.css("div.item"):
            yield {name: item.css(selector).get() for name, selector in columns.items()}
        yield from response.follow_all(css="a.next")


process = CrawlerProcess({
    "FEEDS": {output: {"format": "jsonlines"}},
    "LOG_LEVEL": "ERROR",
    "TELNETCONSOLE_ENABLED": False,
})
process.crawl(Items)
process.start()
