"""What has been learnt about the tools without training: solved examples, and the cheapest adequate tool."""
