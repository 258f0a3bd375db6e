key: product_id
label: name
count: 21
fields:
  product_id: {pattern: '^P-[0-9]{4}$'}
  name: {values: [TentLite, TentPro, TentZen, Alpine Hiker Backpack, Urban Explorer Backpack, Rugged Adventurer
        Backpack, Waterproof Windbreaker, Fleece Jacket, Puffer Jacket, Mossy Boots, Rocky Trail Boots, Mountain
        Peak Boots, Everest UltraLite Sleeping Bag, Polar Quest Expedition Sleeping Bag, Revere Ridge Sleeping Bag,
      StormTent, SunTent, TerraTent, Yellow Vanguard, Urban Voyager, Urban Warrior]}
  category: {values: [tents, backpacks, jackets, boots, sleeping_bags]}
  price: {between: [80, 350]}
  colour: {values: [black, navy, green, red, grey, orange]}
grouped_by:
- category
examples:
- {name: TentLite, category: tents, price: 120, colour: green}
- {name: TentPro, category: tents, price: 180, colour: black}
- {name: TentZen, category: tents, price: 250, colour: red}
- {name: Alpine Hiker Backpack, category: backpacks, price: 120, colour: black}
- {name: Urban Explorer Backpack, category: backpacks, price: 180, colour: navy}
- {name: Rugged Adventurer Backpack, category: backpacks, price: 300, colour: grey}
- {name: Waterproof Windbreaker, category: jackets, price: 150, colour: navy}
- {name: Fleece Jacket, category: jackets, price: 200, colour: orange}
- {name: Puffer Jacket, category: jackets, price: 250, colour: black}
- {name: Mossy Boots, category: boots, price: 120, colour: navy}
- {name: Rocky Trail Boots, category: boots, price: 180, colour: grey}
- {name: Mountain Peak Boots, category: boots, price: 250, colour: red}
- {name: Everest UltraLite Sleeping Bag, category: sleeping_bags, price: 200, colour: green}
- {name: Polar Quest Expedition Sleeping Bag, category: sleeping_bags, price: 250, colour: navy}
- {name: Revere Ridge Sleeping Bag, category: sleeping_bags, price: 180, colour: red}
- {name: StormTent, category: tents, price: 120, colour: red}
- {name: SunTent, category: tents, price: 80, colour: navy}
- {name: TerraTent, category: tents, price: 350, colour: green}
- {name: Yellow Vanguard, category: backpacks, price: 150, colour: orange}
- {name: Urban Voyager, category: backpacks, price: 275, colour: grey}
- {name: Urban Warrior, category: backpacks, price: 320, colour: black}
