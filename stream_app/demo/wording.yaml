# Sentence parts for the synthetic stream. Every person, brand and event here is invented.
# A post is an optional opener, one or two statements and an optional closer; {name} is one of the target's names.
openers:
  en: ["Honestly,", "Not gonna lie,", "For what it's worth,", "Quick update:", "Two weeks in:", "Hot take:",
       "Okay so", "Just saying,", "My two cents:", "Told my sister today:", "Since people keep asking:",
       "Lunch break thought:", "On the train and thinking:", "To be clear,", "Long story short,", "Note to self:",
       "Said it at work and I'll say it here:", "After a month of this,", "Replying to the group chat:", "Well,"]
  zh: [说实话，, 讲真，, 个人感觉，, 刚跟同事聊到，, 下班路上想到，, 有一说一，, 统一回复一下，, 观察了一个月，, 午休时间说两句，,
       跟家里人也说了，, 不吐不快，, 记录一下，, 简单说，, 今天才发现，, 朋友问起来，, 在地铁上随手写，]
closers:
  en:
    favor: ["Love it.", "So happy right now.", "Count me in.", "Well done!", "Couldn't ask for more.", "Big fan.",
            "Full support from me.", "Keep it up!", "What a pleasant surprise.", "Thank you!", "Brilliant.", "👏👏"]
    against: ["Never again.", "So disappointed.", "What a joke.", "I'm done.", "Unacceptable.", "Shame on them.",
              "Absolutely furious.", "No thanks.", "This is a disgrace.", "Do better.", "Awful.", "😡"]
    none: ["More later.", "Details to follow.", "Does anyone know more?", "Link in my profile.", "That's all I know.",
           "Passing it on.", "Via the morning paper.", "Heard it on the radio."]
  zh:
    favor: [太喜欢了！, 必须支持！, 真心点赞。, 非常满意。, 继续加油！, 好评！, 心情都变好了。, 没让我失望。, 👍]
    against: [太失望了。, 真是气死人。, 坚决反对！, 再也不信了。, 差评！, 简直离谱。, 受够了。, 太过分了！, 😡]
    none: [详情稍后公布。, 有人了解吗？, 仅供参考。, 后续再更新。, 消息来自早报。, 转给需要的人。]
topics:
  Norvik:
    en:
      names: [Norvik, Norvik, "@Norvik"]
      favor: ["the camera on my {name} phone is stunning", "{name} nailed the screen, so bright and sharp",
              "I love the design of the new {name}", "{name} customer service was quick and friendly",
              "the price of the {name} is a real bargain", "the speakers on this {name} sound fantastic",
              "switching to {name} was my best decision this year", "{name} makes the best keyboard I have typed on",
              "night photos from my {name} look gorgeous", "the {name} software is smooth and easy to use",
              "I recommend {name} to all my friends", "{name} delivery was fast and the packaging is lovely"]
      against: ["the price of the new {name} is ridiculous", "{name} customer service was rude and useless",
                "the speakers on my {name} sound terrible", "I hate the clumsy design of this {name}",
                "the {name} screen scratches far too easily", "{name} delivery was late again"]
      none: ["{name} opens a store on Mill Street on Friday", "the {name} phone comes in three sizes",
             "{name} reports its quarterly results next week", "which case fits the {name} 12",
             "my neighbour has an interview at {name} tomorrow", "{name} will hold a press event in March"]
      incident: ["the {name} update ruined my battery", "my {name} battery dies in two hours since the update",
                 "the battery on my {name} gets dangerously hot now", "{name} battery life is terrible after the update",
                 "I regret buying a {name}, the battery drains overnight", "{name} broke the battery and won't admit it",
                 "do not buy a {name}, the battery is a disaster", "my {name} shut down at noon, useless battery",
                 "I want a refund from {name}, the battery is awful", "the swollen battery in my {name} scares me",
                 "{name} support ignored my battery complaint", "worst battery ever on this {name} since last night"]
    zh:
      names: [诺维克]
      favor: ["{name}手机的拍照效果特别好", "{name}的屏幕清晰又细腻", "{name}新机的外观真漂亮", "{name}的客服又快又耐心",
              "{name}的价格很实惠", "{name}的音质很棒", "换成{name}是今年最对的决定", "{name}的系统非常流畅",
              "我把{name}推荐给了所有朋友", "{name}的手感很舒服"]
      against: ["{name}的价格贵得离谱", "{name}的客服态度很差", "{name}的音质太糟糕了", "{name}新机的外观真难看",
                "{name}的物流慢得要命"]
      none: ["{name}周五在江北开新店", "{name}手机有三种尺寸", "{name}下周发布季度财报", "请问{name}的门店几点开门",
             "{name}三月召开发布会"]
      incident: ["{name}更新以后电池太差了", "{name}的电池两个小时就没电", "{name}的电池烫得吓人", "后悔买了{name}，电池一夜掉光",
                 "千万别买{name}，电池就是垃圾", "{name}的电池鼓包了还不给换", "要求{name}退款，电池根本没法用",
                 "{name}的电池越来越不耐用", "{name}把电池搞坏了还不承认"]
  Mara Quillon:
    en:
      names: [Mara Quillon, Quillon, Mayor Quillon]
      favor: ["{name} has my vote", "{name} has a great housing plan", "{name} gave an inspiring speech last night",
              "I trust {name} to fix our schools", "{name} won that debate with honest answers",
              "proud to volunteer for {name}", "the budget from {name} is smart and fair",
              "{name} is the best leader this city has had"]
      against: ["I will never vote for {name}", "the housing plan from {name} is a scam", "{name} lied in that speech",
                "{name} has failed our schools", "{name} was hopeless in the debate", "{name} should resign",
                "the budget from {name} wastes our money", "{name} only cares about rich donors"]
      none: ["{name} speaks at the library at six", "{name} meets the council on Tuesday",
             "the interview with {name} airs tonight", "what time does the {name} town hall start",
             "{name} visited the east docks this morning", "{name} publishes the budget next month"]
    zh:
      names: [奎伦, 奎伦市长]
      favor: ["我会把票投给{name}", "{name}的住房政策很好", "{name}昨晚的演讲很精彩", "{name}是真正为市民办事的人",
              "{name}的预算方案很合理", "我相信{name}能把教育办好"]
      against: ["我绝不会投票给{name}", "{name}的住房政策就是骗人的", "{name}的演讲全是空话", "{name}应该辞职",
                "{name}的预算方案太浪费了", "{name}把教育搞得一团糟"]
      none: ["{name}六点在图书馆讲话", "{name}周二出席市议会", "{name}的专访今晚播出", "{name}上午去了东码头"]
  青禾茶:
    en:
      names: [Qinghe Tea]
      favor: ["the oolong at {name} is delicious", "{name} has the friendliest staff", "I adore the new menu at {name}",
              "{name} is my favourite place in town", "the prices at {name} are very fair"]
      against: ["the queue at {name} is unbearable", "the milk tea at {name} is sickly and bland",
                "{name} has the rudest staff", "the prices at {name} are a rip-off"]
      none: ["{name} opens at nine on Sundays", "is there a {name} near the station", "{name} changes its menu in April"]
    zh:
      names: [青禾茶]
      favor: ["{name}的乌龙奶茶太好喝了", "{name}的服务特别热情", "{name}的新品味道很惊艳", "{name}的环境干净又舒服",
              "{name}的价格很良心", "{name}是我最爱的奶茶店", "{name}的包装很好看", "{name}的用料很足"]
      against: ["{name}排队排得让人崩溃", "{name}的奶茶又甜又难喝", "{name}的服务态度很差", "{name}的价格越来越坑",
                "{name}的分量少得可怜", "{name}的卫生让人恶心"]
      none: ["{name}周日九点开门", "请问车站附近有{name}吗", "{name}四月更换菜单", "{name}在城南有两家门店",
             "{name}正在招聘店员"]
